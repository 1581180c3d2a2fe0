"""F1 over (sentence, type) pairs on NTREX's news, whose English has model-labelled triggers.

    python benchmarks/news.py MODEL [CODE... | --all] [--out scores.tsv]
    python benchmarks/news.py MODEL spa --feeds
    python benchmarks/news.py MODEL --identify         # the share of unmarked sentences given the right language
    python benchmarks/news.py BASELINE --baseline      # a folder that baseline.py wrote

A CODE is NTREX's, such as spa; the default is English and the panels below. An event's type survives translation, so
the English labels serve every language. --feeds scores the same sentences as feeds deliver them. It needs NTREX and its
labels, as ntrex/ in the folder that POLYEVENT_MIRROR names.
"""

import argparse
import csv
import gzip
import json
import os
import random
import statistics
import textwrap
from pathlib import Path
from types import SimpleNamespace

from tagging import load_baseline

import polyevent
from polyevent.corpora.schemas import MINION16, type_key
from polyevent.languages import base_language, normalise_language

PANELS = {
    "English": ["eng"],
    "Broad": ["deu", "fra", "spa", "rus", "arb", "zho-CN", "jpn", "vie", "tha", "tur"],
    "Thin": ["swa", "ben", "tam", "khm", "kaz", "hau", "amh", "mya"],
    "Unseen": ["ewe", "wol", "tir", "nso", "bak", "ckb-Arab"],
}
NTREX = Path(os.environ.get("POLYEVENT_MIRROR", ".")) / "ntrex"
HEADLINES = 50  # lines in one document


def labelled_sentences():
    """Each labelled line's number, from 0, with the types of its events."""
    records = map(json.loads, (NTREX / "events.dev.jsonl").read_text(encoding="utf-8").splitlines())
    return {int(record["id"]) - 1: {type_key(t["type"]) for t in record["triggers"]} for record in records}


def sentences_in(code, numbers):
    lines = gzip.decompress((NTREX / f"{code}.txt.gz").read_bytes()).decode().split("\n")
    return [lines[number].strip() for number in numbers]


def f1(gold, predicted):
    right = sum(len(wanted & found) for wanted, found in zip(gold, predicted, strict=True))
    return 200 * right / (sum(map(len, gold)) + sum(map(len, predicted)))


def types_found(model, texts, lang):
    return [{type_key(t.type) for t in document.triggers or ()} for document in model.tag(texts, lang=lang)]


def types_found_in_lists(model, texts, lang):
    """With the sentences as the lines of a few documents, without their full stops."""
    found = [set() for _ in texts]
    starts = range(0, len(texts), HEADLINES)
    lists = ["\n".join(text.rstrip(".。") for text in texts[start : start + HEADLINES]) for start in starts]
    for start, document in zip(starts, model.tag(lists, lang=lang), strict=True):
        for trigger in document.triggers or ():
            found[start + document.text.count("\n", 0, trigger.start)].add(type_key(trigger.type))
    return found


def with_invisible_characters(text):
    words = text.split(" ")
    return " ".join(w[:3] + random.choice("\xad\u200b\u2060") + w[3:] if len(w) > 5 else w for w in words)


def with_link(text):
    words = text.split(" ")
    words.insert(random.randint(0, len(words)), f"https://example.org/attack-killed/{random.getrandbits(400):x}")
    return " ".join(words)


FEEDS = {
    "clean": str,
    "capitals": str.upper,
    "title case": lambda text: " ".join(word[:1].upper() + word[1:] for word in text.split(" ")),
    "invisible characters": with_invisible_characters,
    "broken lines": lambda text: textwrap.fill(text, 60),
    "links": with_link,
}


class Baseline:
    """baseline.py's zero-shot weights, behind as much of a model's interface as this script uses."""

    card, languages = SimpleNamespace(method="encoder", data=[]), ()

    def __init__(self, folder):
        self.predict = load_baseline(Path(folder), MINION16)

    def tag(self, texts, lang):
        return self.predict(polyevent.Document(str(number), text, lang) for number, text in enumerate(texts))


def training_of(model, lang):
    """What the model learnt from in this language."""
    labelled = {row["lang"] for row in model.card.data if row["role"] == "train"}
    return "labels" if base_language(lang) in labelled else "target" if base_language(lang) in model.languages else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("codes", nargs="*", default=[code for panel in PANELS.values() for code in panel])
    parser.add_argument("--all", action="store_true", help="every NTREX language")
    parser.add_argument("--feeds", action="store_true")
    parser.add_argument("--baseline", action="store_true")
    parser.add_argument("--identify", action="store_true")
    parser.add_argument("--no-exits", action="store_true", help="every sentence passes every layer of the encoder")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    random.seed(13)
    model = Baseline(args.model) if args.baseline else polyevent.load(args.model, threads=args.threads)
    if args.no_exits:
        model.card.exits.clear()
    labels = labelled_sentences()
    names = {"eng": "English"} | dict(
        line.split(maxsplit=1) for line in (NTREX / "LANGUAGES.tsv").read_text(encoding="utf-8").splitlines()
    )
    gold, rows = list(labels.values()), []
    for code in sorted(path.name.split(".")[0] for path in NTREX.glob("*.txt.gz")) if args.all else args.codes:
        lang, texts = normalise_language(code), sentences_in(code, labels)
        if model.card.method != "encoder" and base_language(lang) not in model.languages:
            continue
        if args.identify:
            chosen = model.card.language_chooser(model.recogniser).choose(texts, [None] * len(texts))
            print(f"{code}: {statistics.mean(base_language(c.lang) == base_language(lang) for c in chosen):.1%}")
            continue
        if args.feeds:
            for name, delivered in FEEDS.items():
                print(f"{code}, {name}: {f1(gold, types_found(model, map(delivered, texts), lang)):.1f}", flush=True)
            print(f"{code}, a headline a line: {f1(gold, types_found_in_lists(model, texts, lang)):.1f}")
            continue
        score = round(f1(gold, types_found(model, texts, lang)), 1)
        rows.append({"code": code, "language": names.get(code, code), "f1": score, "trained": training_of(model, lang)})
        print(*rows[-1].values(), sep="\t", flush=True)
    scores = {row["code"]: row["f1"] for row in rows}
    for name, panel in PANELS.items():
        if scores.keys() >= set(panel):
            print(f"{name}: {statistics.mean(scores[code] for code in panel):.1f}")
    if args.out and rows:
        with args.out.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]), delimiter="\t", lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
