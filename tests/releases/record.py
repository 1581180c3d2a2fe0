"""Adds a release's fixtures: `python tests/releases/record.py VERSION COMMIT`.

That commit's own code trains each kind of model on the toy data. Its tables, cards and workspace files are kept as they
are. Of the weights, only names, types and shapes are: `restore` fills them by a fixed formula, and `found.json` has
what the release made of TEXTS with those. Neither the formula nor a release's folder may ever change.
"""

import contextlib
import hashlib
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from ruamel.yaml import YAML
from safetensors import safe_open
from safetensors.numpy import save_file

HERE = Path(__file__).resolve().parent
TEXTS = {
    "en": ["She died today.", "Rebels bombed there again, and very late the soldiers stepped down. José married Zoë."],
    "es": ["Ella murió hoy.", "Rebeldes bombardeó allí nuevamente, muy tarde obreros cantó temprano. José casarse ya."],
}
WEI2017 = [
    "method=wei2017",
    "parser=none",
    "ingest.corpora.en.all=data/raw/en",
    "lexicon={resources: [], languages: [es], dictionaries: {en-es: data/raw/en-es.tsv}, encoder: none}",
    "features.entities=none",
    "maxent.groups=[base, trans]",
]


def filled(name, dtype, shape):
    """From a hash of the name, which no library's version can change."""
    numbers = np.frombuffer(hashlib.shake_128(name.encode()).digest(math.prod(shape)), np.int8).reshape(shape)
    if dtype == "int8":
        return numbers
    if name == "scales":  # of the fast model's 8-bit table
        return (numbers / 16384 + 0.02).astype(dtype)
    if len(shape) == 1:  # small, or the words would make little difference
        return (numbers / 1024 + name.endswith("LayerNorm.weight")).astype(dtype)
    return (numbers / 64 / math.sqrt(max(shape, default=1))).astype(dtype)


def rewrite_weights(path, column):
    """wei2017's weights are the columns of a table, after its features' names."""
    table = pq.read_table(path)
    columns = [table[0], *(column(name, "float32", [len(table)]) for name in table.column_names[1:])]
    pq.write_table(pa.table(columns, schema=table.schema), path, compression="zstd")


def restore(stored, folder):
    """The workspace that `stored` records, with its weights filled in."""
    shutil.copytree(stored, folder)
    packed = json.loads((stored / "packed.json").read_text(encoding="utf-8"))
    for name, text in packed["texts"].items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for name, (metadata, tensors) in packed["tensors"].items():
        save_file({key: filled(key, *form) for key, form in tensors.items()}, folder / name, metadata)
    for path in folder.glob("models/*/weights.parquet"):
        rewrite_weights(path, lambda *form: 16 * filled(*form))
    return folder


def found_by(folder):
    """In fp32, as on a processor that has neither bf16 nor quick integers."""
    import polyevent

    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch("torch.cpu.get_capabilities", dict))
        patches.enter_context(mock.patch("torch.cuda.is_available", lambda: False))
        with contextlib.suppress(AttributeError):  # releases up to 0.4.0 have no such module
            patches.enter_context(mock.patch("polyevent.encoders.onnx_encoder._Weights.integers", return_value=None))
        model = polyevent.load(folder)
        documents = [document for lang in model.languages for document in model.tag(TEXTS[lang], lang=lang)]
    return [[[t.start, t.end, t.type, round(t.score, 4)] for t in document.triggers] for document in documents]


def store(folder, stored, parts):
    """The workspace's own files are packed into one, or git, DVC and ruff would take them for this checkout's."""
    laid = ["params.yaml", ".polyevent/files.json", *json.loads((folder / ".polyevent/files.json").read_text())]
    packed = {"texts": {name: (folder / name).read_text() for name in laid if "data" in parts}, "tensors": {}}
    paths = (path for part in parts for path in [folder / part, *(folder / part).rglob("*")])
    for path in sorted(filter(Path.is_file, paths)):
        name = path.relative_to(folder).as_posix()
        if path.suffix == ".safetensors":
            with safe_open(path, "numpy") as file:
                arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (not a mapping)
                packed["tensors"][name] = file.metadata(), {k: (a.dtype.name, a.shape) for k, a in arrays.items()}
        elif path.suffix != ".zip":  # a stage's copy of a model, with its weights
            (stored / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, stored / name)
    for path in stored.glob("models/*/weights.parquet"):
        rewrite_weights(path, lambda _, dtype, shape: np.zeros(shape, dtype))
    (stored / "packed.json").write_text(json.dumps(packed) + "\n")
    models = restore(stored, folder.with_suffix(".filled")).glob("models/*/card.json")
    found = {card.parent.name: found_by(card.parent) for card in sorted(models) if card.parent.name != "alignment"}
    (stored / "found.json").write_text(json.dumps(found) + "\n")


def record(release):
    """Runs in the release's tree, with its `conftest`. It uses only the command, since modules can move."""
    import conftest
    import transformers

    from polyevent.cli import main

    records = conftest.toy_records
    conftest.toy_records = lambda lang: list(records(lang))[::3]
    encoder = conftest.tiny_encoder.__wrapped__(mock.Mock(mktemp=lambda name: Path(name).resolve()))
    with_exits = transformers.AutoModel.from_pretrained(encoder, num_hidden_layers=3)
    with_exits.save_pretrained(encoder)
    conftest.Toy(Path("liu2019"))
    conftest.Toy(Path("encoder-run"), "method=encoder", "train.encoder.name=../encoder")
    shutil.copytree("liu2019/data/raw", "wei2017/data/raw", ignore=shutil.ignore_patterns("*.vec", "es.*"))
    assert main(["init", "wei2017", *(f"--set={setting}" for setting in WEI2017)]) == 0
    # Each method's folder, the stage before which it stops, and the parts that are kept.
    plans = {
        "liu2019": ("liu2019", "report", ["data", "models", "reports/alignment.json"]),
        "encoder": ("encoder-run", "distil", ["models/accurate"]),
        "wei2017": ("wei2017", "report", ["data", "models"]),
    }
    for method, (folder, stop, parts) in plans.items():
        with contextlib.chdir(folder):
            stages = list(YAML().load(Path("dvc.yaml"))["stages"])
            for stage in stages[stages.index("ingest") : stages.index(stop)]:
                assert main(["stage", stage]) == 0
        store(Path(folder), release / method, parts)


if __name__ == "__main__":
    version, *commit = sys.argv[1:]
    if (HERE / version).exists():
        sys.exit(f"{HERE / version} exists already.")
    if not commit:
        sys.exit(record(HERE / version))
    with tempfile.TemporaryDirectory() as tree:
        archive = subprocess.run(["git", "archive", *commit], cwd=HERE.parents[1], stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
        path = {"PYTHONPATH": f"{tree}/src{os.pathsep}{tree}/tests"}
        subprocess.run([sys.executable, HERE / "record.py", version], cwd=tree, env=os.environ | path, check=True)
