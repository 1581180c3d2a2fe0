"""Tagging speed, from raw text to written triggers, beside the fine-tuned XLM-R of baseline.py.

    python benchmarks/tagging.py WORKSPACE BASELINE [--news]

WORKSPACE is a finished `minion` workspace, and BASELINE is the folder that baseline.py wrote. The text is MINION's
passages in the languages that put spaces between words, each once. The slow systems read a random sample of it.

--news times only the accurate model, of any recipe, on sentences from NTREX. It needs ntrex/ in the folder that
POLYEVENT_MIRROR names.
"""

import argparse
import gzip
import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import torch
from baseline import Tagger, predict
from measuring import command
from safetensors.torch import load_model

import polyevent
from polyevent import corpora
from polyevent.compute.devices import tagging_precision
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.corpora.schemas import MINION16

SAMPLE_PASSAGES = 400
NEWS = {"eng": "en", "spa": "es", "pol": "pl", "tur": "tr", "arb": "ar", "fra": "fr"}  # by NTREX's code
SENTENCE = "El ministro dimitió tras el atentado."


def load_baseline(folder, types):
    tags = [("O", None), *itertools.product("BI", types)]
    tagger = Tagger(tags)
    load_model(tagger, folder / "weights-0.safetensors")
    tagger.encoder.to(tagging_precision(torch.device("cpu")))
    return lambda documents: predict(tagger, tags, list(documents), {}, types)


def rate(tag, source, scratch):
    """Words a second, after a few passages to warm up."""
    documents = list(corpora.read(source))
    list(tag(documents[:8]))
    began = time.perf_counter()
    corpora.write(tag(corpora.read(source)), scratch / "tagged.jsonl")
    return sum(len(document.text.split()) for document in documents) / (time.perf_counter() - began)


def news_sentences():
    """Every other line, and each in only one of the languages."""
    for turn, (code, lang) in enumerate(NEWS.items()):
        content = gzip.decompress(Path(os.environ["POLYEVENT_MIRROR"], "ntrex", f"{code}.txt.gz").read_bytes())
        for line in content.decode().split("\n")[2 * turn :: 2 * len(NEWS)]:
            yield line.strip(), lang


def tag_command(model):
    return Path(sys.executable).with_name("polyevent"), "tag", "--model", model, "--lang", "es"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", type=Path)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--news", action="store_true")
    parser.add_argument("--sentence", action="store_true", help="only tag one sentence with the baseline")
    args = parser.parse_args()
    fast, accurate = (args.workspace / "models" / name for name in ("fast", "accurate"))
    baseline = load_baseline(args.baseline, MINION16)
    if args.sentence:
        print(baseline([polyevent.Document("1", SENTENCE, "es")]))
        return
    if args.news:
        texts = dict(news_sentences())
    else:
        corpus = read_documents(args.workspace / "data/corpus/text.parquet")
        texts = {document.text: document.lang for document in corpus if document.lang != "ja"}
    documents = [polyevent.Document(str(number), text, lang) for number, (text, lang) in enumerate(texts.items())]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        whole, sample = scratch / "whole.jsonl", scratch / "sample.jsonl"
        corpora.write(documents, whole)
        corpora.write(documents if args.news else random.Random(0).sample(documents, SAMPLE_PASSAGES), sample)
        print(f"{sum(len(text.split()) for text in texts):,} words, {len(os.sched_getaffinity(0))} cores")
        base = rate(baseline, sample, scratch)
        print(f"baseline: {base:,.0f} words/s")
        for folder, source in [(accurate, sample)] if args.news else [(accurate, sample), (fast, whole)]:
            speed = rate(polyevent.load(folder).tag, source, scratch)
            print(f"{folder.name}: {speed:,.0f} words/s, {speed / base:.2f} times the baseline", flush=True)
            seconds, memory = statistics.median(command(*tag_command(folder), text=SENTENCE) for _ in range(5))
            size = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
            print(f"one sentence, cold: {seconds:.2f} s, {memory:.0f} MB; {size:.0f} MB on disk")
        if args.news:
            return
        print("the baseline: {:.2f} s, {:.0f} MB".format(*command(sys.executable, *sys.argv, "--sentence")))
        for copies in (1, 10):  # here the text repeats, which no model remembers from one batch to the next
            many, book = scratch / "many.jsonl", scratch / "book.txt"
            corpora.write(
                (polyevent.Document(f"{n}-{d.id}", d.text, d.lang) for n in range(copies) for d in documents), many
            )
            book.write_text("\n\n".join([*texts] * copies), encoding="utf-8")
            for label, source in (("passages", many), ("one book", book)):
                seconds, memory = command(*tag_command(fast), source, "-o", scratch / "tagged.jsonl")
                print(f"the command, {copies} times the text, {label}: {seconds:.1f} s, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
