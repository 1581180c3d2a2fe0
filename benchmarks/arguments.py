"""Arguments between English (M2E2) and Vietnamese (BKEE), beside argument_baseline.py.

    python benchmarks/arguments.py OUT en|vi [--split test]     # learn from this language; score the other, and BKEE
    python benchmarks/arguments.py OUT en|vi --speed MODEL      # against the baseline that OUT holds

OUT keeps the workspace and the baseline's weights, which a second run reuses. Only BKEE has a dev split. The baseline
finds no triggers, so it is scored with gold ones alone.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import argument_baseline
from news import labelled_sentences, sentences_in
from workspaces import gold_documents, trained_model

import polyevent
from polyevent import corpora
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.scoring import score
from polyevent.scoring.event_types import keep_types

M2E2 = "m2e2/m2e2_annotations.zip/m2e2_annotations/text_only_event.json"
BKEE = {split: {"path": f"bkee/data.tar.gz/{split}", "format": "bkee"} for split in ("train", "dev", "test")}
SHARED_TYPES = ["Conflict:Attack", "Conflict:Demonstrate", "Contact:Meet", "Contact:Phone-Write"]
SHARED_TYPES += ["Justice:Arrest-Jail", "Life:Die", "Movement:Transport", "Transaction:Transfer-Money"]
BASELINE_EPOCHS = {"en": 8, "vi": 2}
# Changes to the custom recipe, by source.
SETTINGS = {
    "en": {
        "targets": ["vi"],
        "ingest.schema": SHARED_TYPES,
        "ingest.drop_unknown": True,
        "ingest.heldout": 0.03,
        "ingest.corpora": {"en": {"train": M2E2}, "vi": {"dev": BKEE["dev"], "test": BKEE["test"]}},
        "train.encoder.negatives": 0.1,
        "train.encoder.layer_share": 1,
        "train.encoder.frozen_share": 0.34,
        "train.encoder.learning_rate": 5e-5,
    },
    "vi": {
        "source": "vi",
        "targets": ["en"],
        "ingest.schema": "ace33",
        "ingest.heldout": 0.01,
        "ingest.corpora": {"vi": BKEE, "en": {"test": M2E2}},
        "train.encoder.negatives": 0.1,
        "train.encoder.epochs": 2,
        "train.encoder.translated_share": [0, 0.5],  # the model is scored in its source too
    },
}
SPEED_LANGUAGES = {"eng": "en", "spa": "es", "vie": "vi"}


def with_roles(documents, roles):
    """M2E2 does not label every role that BKEE does, so predictions of the others are neither right nor wrong."""

    def kept(trigger):
        return replace(trigger, arguments=tuple(a for a in trigger.arguments or () if a.role in roles))

    return [replace(document, triggers=tuple(map(kept, document.triggers))) for document in documents]


def report(name, gold, predicted):
    roles = {argument.role for document in gold for trigger in document.triggers for argument in trigger.arguments}
    scores = score(gold, with_roles(predicted, roles))
    views = {"triggers": "type", "exact": "arguments", "overlap": "arguments_overlap"}
    counts = {title: scores.counts(view) for title, view in views.items()}
    figures = (f"{title} F1 {c.f1:.1f} (P {c.precision:.1f}, R {c.recall:.1f})" for title, c in counts.items())
    print(f"{name}: {'; '.join(figures)}", flush=True)


def measure_accuracy(model, baseline, workspace, source, split):
    for lang in ("en", "vi"):
        if not (gold := gold_documents(workspace, lang, split)):
            continue
        systems = {
            "gold-triggers": list(model.tag(gold, keep_triggers=True, trust_lang=True)),
            "baseline": baseline.add_arguments(gold),
            "end-to-end": keep_types(model.tag(gold, trust_lang=True), SHARED_TYPES if lang != source else None),
        }
        for name, predicted in systems.items():
            corpora.write(predicted, workspace / "predictions" / f"{lang}.{split}.{name}.jsonl")
            report(f"{source} to {lang}, {name}", gold, predicted)


def measure_speed(model, baseline):
    """On NTREX's labelled sentences. The baseline reads each once for its triggers, and once more for each trigger."""
    texts = [
        (text, lang) for code, lang in SPEED_LANGUAGES.items() for text in sentences_in(code, labelled_sentences())
    ]
    documents = [polyevent.Document(str(number), *pair) for number, pair in enumerate(texts)]
    words = sum(len(document.text.split()) for document in documents)

    def rate(tag):
        tag(slice(32))
        began = time.perf_counter()
        tag(slice(None))
        return words / (time.perf_counter() - began)

    def with_baseline(part):
        baseline.read_sentences(documents[part])
        baseline.add_arguments(tagged[part])

    tagged = list(model.tag(documents))
    ours, theirs = rate(lambda part: list(model.tag(documents[part]))), rate(with_baseline)
    print(f"{words:,} words, {sum(len(document.triggers) for document in tagged):,} triggers")
    print(f"polyevent: {ours:,.0f} words/s; baseline: {theirs:,.0f} words/s; {ours / theirs:.2f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("source", choices=SETTINGS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--speed", metavar="MODEL")
    args = parser.parse_args()
    workspace, weights = args.out / args.source, args.out / f"{args.source}-baseline"
    if args.speed:
        measure_speed(polyevent.load(args.speed), argument_baseline.ArgumentBaseline(weights))
        return
    model = trained_model(workspace, SETTINGS[args.source])
    if not weights.exists():
        documents = read_documents(workspace / "data/corpus/train.parquet")
        argument_baseline.train(documents, weights, BASELINE_EPOCHS[args.source])
    measure_accuracy(model, argument_baseline.ArgumentBaseline(weights), workspace, args.source, args.split)


if __name__ == "__main__":
    main()
