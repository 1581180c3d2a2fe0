"""Time and memory through each interface: the commands, the Python API, `dvc repro` and the flows.

    POLYEVENT_MIRROR=... python benchmarks/interfaces.py MODELS

MODELS holds `fast` and `accurate` models for Spanish. The usual input is 2,500 passages a language, as in MINION. Each
passage is five sentences drawn from M2E2 (English, labelled) or from the AnCora and GSD treebanks (Spanish).
"""

import argparse
import gzip
import json
import os
import random
import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import command

from polyevent import Document, Trigger, corpora

SIZES = {"small": 0.02, "usual": 1, "ten times": 10}
PASSAGES, SENTENCES, VECTORS, DIMENSIONS, TREES = 2500, 5, 20_000, 300, 2000
ACCURATE_SHARE = 1 / 50  # of the passages
TREEBANKS = [f"ud/es_{name}-{split}.conllu.gz" for name in ("ancora", "gsd") for split in ("dev", "test")]
API = (
    "import sys, polyevent; texts = open(sys.argv[2], encoding='utf-8');"
    "sum(len(document.triggers) for document in polyevent.load(sys.argv[1]).tag(texts, lang='es', trust_lang=True))"
)
# One epoch, and no parser, keep the largest run to minutes.
WORKSPACE = [
    "parser=none",
    "ingest.benchmark=null",
    "ingest.schema=found",
    "ingest.drop_unknown=true",
    "ingest.corpora={en: {train: ../en.jsonl}, es: {unlabelled: ../es.jsonl, dev: ../gold.jsonl}}",
    "embed.frequent_words=0",
    "align.dictionaries={default: [muse-seed]}",
    "train.liu2019={epochs: 1, min_updates: 0}",
    "distil.epochs=1",
]
EXPERIMENT = "{seeds: 1, variants: {GCN: {}, MLP: {set: {train.detector: mlp}}}}"


def passages(sentences, count, lang):
    draw = random.Random(0)
    for number in range(count):
        text, triggers = "", []
        for sentence in draw.sample(sentences, SENTENCES):
            shift = len(text)
            triggers += [Trigger(t.start + shift, t.end + shift, t.text, t.type) for t in sentence.triggers or ()]
            text += sentence.text.replace("\n", " ") + " "
        yield Document(str(number), text.rstrip(), lang, None if sentence.triggers is None else tuple(triggers))


def write_vectors(folder, count):
    """Two binary word2vec files of clustered vectors, the second a noisy turn of the first, and their dictionary."""
    draw = np.random.default_rng(0)
    centres = draw.standard_normal((count // 20, DIMENSIONS), np.float32)
    source = centres[draw.integers(len(centres), size=count)] + draw.standard_normal((count, DIMENSIONS), np.float32)
    turn = np.linalg.qr(draw.standard_normal((DIMENSIONS, DIMENSIONS), np.float32))[0]
    target = source @ turn + draw.standard_normal((count, DIMENSIONS), np.float32)
    for name, matrix in (("s", source), ("t", target)):
        rows = (f"{name}{number} ".encode() + row.tobytes() + b"\n" for number, row in enumerate(matrix))
        (folder / f"{name}.bin").write_bytes(f"{count} {DIMENSIONS}\n".encode() + b"".join(rows))
    (folder / "pairs.tsv").write_text("".join(f"s{number}\tt{number}\n" for number in range(min(count, 5000))))


def write_inputs(folder, size, mirror):
    count = round(PASSAGES * size)
    labelled = list(corpora.read(mirror / "m2e2/m2e2_annotations.zip/text_only_event.json"))
    english = list(passages(labelled, count, "en"))
    trees = [
        tree for name in TREEBANKS for tree in gzip.decompress((mirror / name).read_bytes()).split(b"\n\n") if tree
    ]
    texts = (line[9:].decode() for tree in trees for line in tree.splitlines() if line.startswith(b"# text = "))
    spanish = list(passages([Document("", text) for text in texts], count, "es"))
    corpora.write(english, folder / "en.jsonl")
    corpora.write((replace(document, triggers=document.triggers[1:]) for document in english), folder / "a.jsonl")
    corpora.write((replace(document, triggers=document.triggers[:-1]) for document in english), folder / "b.jsonl")
    corpora.write(corpora.read(mirror / "minion/es/dev.json"), folder / "gold.jsonl")
    for name, documents in (("es", spanish), ("few", spanish[: round(count * ACCURATE_SHARE)])):
        corpora.write(documents, folder / f"{name}.jsonl")
        (folder / f"{name}.lines").write_text("".join(f"{document.text}\n" for document in documents), encoding="utf-8")
    (folder / "es.conllu").write_bytes(b"\n\n".join(random.Random(0).choices(trees, k=round(TREES * size))) + b"\n\n")
    write_vectors(folder, round(VECTORS * size))
    (folder / "two.yaml").write_text(EXPERIMENT)


def jobs(models):
    """Each one's name, folder and command, in the order that they must run."""
    settings = (word for setting in WORKSPACE for word in ("--set", setting))
    init = ["polyevent", "init", "--recipe", "minion-liu2019", *settings]
    tag = ["polyevent", "tag", "--model"]
    yield "`--help`", ".", ["polyevent", "--help"]
    yield "`tag`, fast", ".", [*tag, models / "fast", "es.jsonl", "-o", "tagged.jsonl"]
    yield "`tag`, accurate", ".", [*tag, models / "accurate", "few.jsonl", "-o", "tagged.jsonl"]
    yield "Python, fast", ".", [sys.executable, "-c", API, models / "fast", "es.lines"]
    yield "Python, accurate", ".", [sys.executable, "-c", API, models / "accurate", "few.lines"]
    sharded = [*tag, models / "fast", "--sharded", "es.jsonl", "-o", "parts"]
    yield "`tag --sharded`, fast", ".", sharded
    yield "`tag --sharded` again", ".", sharded
    yield "`convert`", ".", shlex.split("polyevent convert en.jsonl en.parquet")
    yield "`inspect`", ".", shlex.split("polyevent inspect en.parquet")
    yield "`score`", ".", shlex.split("polyevent score en.jsonl a.jsonl")
    yield "`compare`", ".", shlex.split("polyevent compare en.jsonl a.jsonl b.jsonl")
    yield "`align`", ".", shlex.split("polyevent align s.bin t.bin --dictionary pairs.tsv")
    yield "`train-parser`", ".", shlex.split("polyevent train-parser --lang es -o parser --effort 0.02 es.conllu")
    yield "`init`", ".", [*init, "by-dvc"]
    yield "`dvc repro`", "by-dvc", ["dvc", "repro"]
    yield "`dvc repro` again", "by-dvc", ["dvc", "repro"]
    yield None, ".", [*init, "by-flow"]
    yield "`run`, the pipeline flow", "by-flow", ["polyevent", "run"]
    yield "`run` again", "by-flow", ["polyevent", "run"]
    yield "`experiment`, two variants", "by-flow", ["polyevent", "experiment", "../two.yaml"]
    job = json.dumps({"model": str(models / "fast"), "source": "../es.jsonl", "output": "../flow-parts"})
    yield "The tagging flow, fast", "by-flow", [sys.executable, "-m", "flows.tag", job]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--skip", nargs="+", default=[], metavar="TEXT", help="leave out jobs whose names have this")
    args = parser.parse_args()
    table = {}
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), SIZES[size], Path(os.environ["POLYEVENT_MIRROR"]))
            for name, folder, words in jobs(args.models.resolve()):
                if not any(text in (name or "") for text in args.skip):
                    seconds, memory = command(*words, folder=Path(scratch, folder))
                    if name:
                        digits = (seconds < 100) + (seconds < 1)
                        table.setdefault(name, []).append(f"{seconds:.{digits}f} s, {memory:,.0f} MB")
                        print(f"{size}, {name}: {table[name][-1]}", file=sys.stderr, flush=True)
    for row in [["", *args.sizes], ["---"] * (len(args.sizes) + 1), *([name, *cells] for name, cells in table.items())]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
