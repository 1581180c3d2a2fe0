"""What `train.start_from` gives: four types are held out of a first model, and then learnt from five sentences each.

    python benchmarks/start_from.py FOLDER [--draws draw1] [--split dev] [--set 'targets=[es]']

The first model learns MINION's other twelve types from its English dev file. The English test file is then the
unlabelled text. Every model is scored zero-shot on the targets, with the `minion` recipe. Scores are kept in FOLDER, so
a run that was stopped goes on. It needs few/ and minion/ in the folder that POLYEVENT_MIRROR names.
"""

import argparse
import contextlib
import shutil
import statistics
from dataclasses import replace
from pathlib import Path

from retraining import DRAWS, public, retrain

from polyevent import corpora
from polyevent.corpora.schemas import MINION16
from polyevent.io.files import read_json, write_json
from polyevent.params import load_params
from polyevent.scoring import score
from polyevent.scoring.event_types import keep_types

NEW = MINION16[3::4]
KEPT = [name for name in MINION16 if name not in NEW]
EXAMPLES = 5  # sentences of each type in a draw
FIRST, LABELS, RESULTS = Path("first"), Path("labels.jsonl"), Path("results.json")


def examples(draw):
    """A draw's sentences that were drawn for the new types, with no label of another type."""
    drawn = public(f"few/{draw}.jsonl", "en")
    by_type = ([d for d in drawn if any(t.type == name for t in d.triggers)][:EXAMPLES] for name in NEW)
    return keep_types({document.id: document for group in by_type for document in group}.values(), NEW)


def measured(model, split):
    """The mean F1 over the targets, on the new types and on the kept ones."""
    scores = {"new": [], "kept": []}
    for lang in load_params().targets:
        gold = public(f"minion/{lang}/{split}.json", lang)
        tagged = list(model.tag([replace(document, triggers=None) for document in gold], trust_lang=True))
        for name, types in (("new", NEW), ("kept", KEPT)):
            has_types = set(types) & set(model.types)
            scores[name].append(score(keep_types(gold, types), keep_types(tagged, types)).f1 if has_types else 0)
    return {name: statistics.mean(values) for name, values in scores.items()}


def trained(name, draw, overrides):
    if name == "first":
        english = {"train": "minion/en/dev.json", "unlabelled": "minion/en/test.json"}
        model = retrain("minion", {"ingest.corpora.en": english, "ingest.schema": KEPT, "ingest.drop": NEW}, overrides)
        shutil.copytree("models/accurate", FIRST, dirs_exist_ok=True)
        return model
    corpora.write(examples(draw), LABELS)
    english = {"train": str(LABELS), "unlabelled": "minion/en/test.json"}
    start = {"train.start_from": str(FIRST)} if name == "from the first" else {"ingest.drop": KEPT}
    return retrain("minion", {"ingest.corpora.en": english, "ingest.schema": NEW} | start, overrides)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", nargs="+", choices=DRAWS, default=DRAWS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    runs = [("first", ""), *((name, draw) for draw in args.draws for name in ("from the first", "from nothing"))]
    with contextlib.chdir(args.folder):
        results = read_json(RESULTS) if RESULTS.exists() else {}
        for name, draw in runs:
            if (key := f"{name} {draw} {args.split}") not in results:
                results[key] = measured(trained(name, draw, args.set), args.split)
                write_json(results, RESULTS)
    print(f"F1 on {args.split}, the mean and then each draw. New types: {', '.join(NEW)}")
    for name in dict.fromkeys(name for name, _ in runs):
        rows = [results[f"{name} {draw} {args.split}"] for other, draw in runs if other == name]
        cells = (
            f"{types} {statistics.mean(row[types] for row in rows):.1f} {[round(row[types], 1) for row in rows]}"
            for types in ("new", "kept")
        )
        print(f"{name}:", *cells, sep="  ")


if __name__ == "__main__":
    main()
