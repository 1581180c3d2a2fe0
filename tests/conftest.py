import contextlib
import importlib
import itertools
import json
import os
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from polyevent.compute.processor import spin_briefly

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
CHAIN = ("ingest", "parse", "expand", "embed", "align", "index", "translate", "train", "distil", "score")
PACKAGING = {"train": "package", "train_maxent": "package", "distil": "package_fast"}

# A test is slow if it uses one of these, even indirectly: they train models, start servers or read corpora.
SLOW_FIXTURES = {"toy", "tiny_encoder", "entity_model", "treebanks", "servers", "chromium", "public_data"}
SLOW_FIXTURES.add("label_studio")

collect_ignore = ["lexicon/alignment/test_csls.py"]  # test_faiss_apart.py runs it in a process without torch


def pytest_configure(config):
    if config.getoption("numprocesses", None):
        spin_briefly()  # the workers share the cores, and inherit this
    faiss_apart = runpy.run_path(str(ROOT / "tests" / "faults" / "site" / "faiss_apart.py"))
    faiss_apart["guard"]()
    if not all("test_csls.py" in argument for argument in config.args):
        faiss_apart["stand_in"]()


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora: POLYEVENT_MIRROR, or `shared/data` beside the checkout."""
    folder = Path(os.environ.get("POLYEVENT_MIRROR") or ROOT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("needs the public corpora: set POLYEVENT_MIRROR to a folder that holds them")
    return folder


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    """Signs up a user of a real Label Studio, given an e-mail address."""
    running = runpy.run_path(str(ROOT / "tests" / "label_studio.py"))["running"]
    local_backend = {"ML_BLOCK_LOCAL_IP": "false", "SSRF_PROTECTION_ENABLED": "false"}  # as docs/service.md says
    with running(tmp_path_factory.mktemp("label-studio"), **local_backend) as sign_up:
        yield sign_up


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium: install it, as `chromium`")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright: pip install playwright")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and give its exit status, standard output and standard error."""
    from polyevent.cli import main

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run


# A toy world: each line is one concept, in English and Spanish.
PEOPLE = {"she": "ella", "he": "él", "rebels": "rebeldes", "soldiers": "soldados", "workers": "obreros", "josé": "josé"}
DEEDS = {"died": "murió", "bombed": "bombardeó", "married": "casarse", "slept": "durmió", "sang": "cantó"}
TIMES = {"today": "hoy", "early": "temprano", "again": "nuevamente", "there": "allí", "very": "muy", "late": "tarde"}
WORDS = PEOPLE | DEEDS | TIMES | {"stepped": "pisó", "down": "abajo", ".": "."}
EVENTS = {"died": "Life:Die", "bombed": "Conflict:Attack", "married": "Life:Marry"}
EVENTS["stepped down"] = "Personnel:End-Position"


def toy_records(lang):
    deeds = [*DEEDS, "stepped down"] if lang == "en" else DEEDS
    openings = [*PEOPLE, "", "very " * 30]
    for number, (who, deed, when) in enumerate(itertools.product(openings, deeds, ["", *TIMES])):
        subject, verb, time = (
            " ".join(word if lang == "en" else WORDS[word] for word in part.split()) for part in (who, deed, when)
        )
        before = f"{subject.capitalize()} ".lstrip()
        triggers = [{"start": len(before), "end": len(before + verb), "type": EVENTS[deed]}] if deed in EVENTS else []
        text = f"{before}{verb} {time}".strip() + ("." if who else "")
        yield {"id": str(number), "lang": lang, "text": text, "triggers": triggers}


class Toy:
    """A workspace on the toy world, whose Spanish vectors are its English ones, turned."""

    def __init__(self, folder, *settings):
        from polyevent.workspace.scaffold import create

        self.folder = folder
        (folder / "data" / "raw").mkdir(parents=True)
        spanish = list(toy_records("es"))
        self.write("en/a.jsonl", toy_records("en"))
        self.write("es.train.jsonl", spanish[::2])
        self.write("es.dev.jsonl", spanish[1::2])
        random = np.random.default_rng(0)
        vectors, turn = random.normal(size=(len(WORDS), 12)), np.linalg.qr(random.normal(size=(12, 12)))[0]
        for lang, words, matrix in (("en", WORDS, vectors), ("es", WORDS.values(), vectors @ turn)):
            lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, matrix, strict=True))
            self.raw(f"{lang}.vec").write_text("".join(lines), encoding="utf-8")
        self.raw("en-es.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in WORDS.items()), encoding="utf-8")
        quick = "epochs: 2, min_updates: 300, batch_words: 192, dropout: 0, threshold: 0.5, negatives: 1"
        base = [
            "targets=[es]",
            "method=liu2019",
            "ingest.corpora={en: {train: data/raw/en}}",
            "ingest.corpora.es={train: data/raw/es.train.jsonl, dev: data/raw/es.dev.jsonl}",
            "embed.vectors={en: {from: file, path: data/raw/en.vec}, es: {from: file, path: data/raw/es.vec}}",
            "expand.words=0",
            "embed.frequent_words=0",
            "align.dictionaries={en-es: [data/raw/en-es.tsv]}",
            f"train.liu2019={{{quick}, learning_rate: 0.02, hidden: 32}}",
            f"train.encoder={{{quick}, learning_rate: 0.003}}",
            "distil.epochs=2",
        ]
        create(folder, "sample", [*base, *settings])

    def raw(self, name):
        return self.folder / "data" / "raw" / name

    def write(self, name, records):
        self.raw(name).parent.mkdir(exist_ok=True)
        self.raw(name).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")

    def read(self, name):
        return [json.loads(line) for line in self.raw(name).read_text(encoding="utf-8").splitlines()]

    def run(self, *stages):
        """Run these stages, or the chain to a scored model, in this process and without DVC. Models are packaged."""
        from polyevent.params import load_params

        with contextlib.chdir(self.folder):
            for stage in stages or CHAIN:
                for module in filter(None, (stage, PACKAGING.get(stage))):
                    importlib.import_module(f"polyevent.stages.{module}").run(load_params())
        return self

    def report(self, name):
        return json.loads((self.folder / "reports" / f"{name}.json").read_text(encoding="utf-8"))

    @property
    def model(self):
        return self.folder / "models" / "accurate"

    @property
    def weights(self):
        return {path.relative_to(self.model): path.read_bytes() for path in self.model.rglob("*.safetensors")}


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Makes toy workspaces, each with the given `--set` changes."""
    return lambda *settings: Toy(tmp_path_factory.mktemp("toy"), *settings)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real XLM-R of random weights, with a window of 28 subwords and a piece for each toy word and character."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import XLMRobertaConfig, XLMRobertaModel

    words = [form for word in (*WORDS, *WORDS.values()) for form in (word, word.capitalize())]
    pieces = [*(f"▁{word}" for word in words), *sorted(set("".join(words) + "▁-他她被打死了走睡。"))]
    vocabulary = [(piece, -1.0) for piece in dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *pieces])]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("encoder")
    config = XLMRobertaConfig(vocab_size=len(vocabulary), max_position_embeddings=32, **sizes)
    network = XLMRobertaModel(config)
    torch.nn.init.normal_(network.get_input_embeddings().weight)  # as after pretraining, a word outweighs its place
    network.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


@pytest.fixture(scope="session", params=["liu2019", "encoder"])
def method(request, tiny_encoder):
    """The `--set` changes that choose each method."""
    return [f"method={request.param}", f"train.encoder.name={tiny_encoder}"]


@pytest.fixture(scope="session")
def trained(toy, method):
    return toy(*method).run()


@pytest.fixture(scope="session")
def distilled(toy):
    return toy().run()
