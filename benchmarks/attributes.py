"""Attributes in languages without labels.

    python benchmarks/attributes.py e3c OUT [--split test]    # events and negated events, English to Spanish and French
    python benchmarks/attributes.py realis MODEL [CODE...]    # events that are not actual, in NTREX's translations

E3C's published training documents are learnt from in English, and are the dev split of the other two. OUT keeps the
workspace, which a second run reuses. Both need their data in the folder that POLYEVENT_MIRROR names.
"""

import argparse
import json
import re
import statistics
from collections import defaultdict
from pathlib import Path

from news import NTREX, PANELS, sentences_in
from workspaces import gold_documents, trained_model

import polyevent
from polyevent.corpora.schemas import type_key
from polyevent.languages import normalise_language
from polyevent.scoring import score
from polyevent.scoring.counts import Counts

E3C = NTREX.parent.resolve() / "e3c"
E3C_LANGUAGES = {"en": "English", "es": "Spanish", "fr": "French"}


def described(counts):
    return f"F1 {counts.f1:.1f} (P {counts.precision:.1f}, R {counts.recall:.1f})"


def e3c_settings(out):
    corpora, listed = {}, (E3C / "train_test_split.txt").read_text(encoding="utf-8")
    out.mkdir(parents=True, exist_ok=True)
    for lang, name in E3C_LANGUAGES.items():
        ids = out.resolve() / f"{lang}.ids.txt"
        ids.write_text("\n".join(re.findall(rf"{lang.upper()}\d+", listed)), encoding="utf-8")
        split = {"train" if lang == "en" else "dev": str(ids), "test": "rest"}
        corpora[lang] = {"all": str(E3C / f"{name}.tar.gz"), "split": split}
    return {"targets": ["es", "fr"], "ingest.corpora": corpora, "train.encoder.min_updates": 150}


def measure_e3c(out, split):
    model = trained_model(out / "e3c", e3c_settings(out))
    for lang in E3C_LANGUAGES:
        if gold := gold_documents(out / "e3c", lang, split):
            found, kept = (score(gold, list(model.tag(gold, keep_triggers=keep))) for keep in (False, True))
            negated = [described(scores.tables["attributes"]["polarity=NEG"]) for scores in (found, kept)]
            print(f"{lang}: events {described(found.counts())}; negated {negated[0]}; given the events {negated[1]}")


def not_actual(events):
    """For each sentence and type: whether some such event in it is not actual."""
    verdicts = defaultdict(bool)
    for sentence, name, realis in events:
        verdicts[sentence, type_key(name)] |= realis != "actual"
    return verdicts


def measure_realis(model, codes):
    """Among the events found: the (sentence, type) pairs that both the labels and the model have."""
    if "realis" not in model.attributes:
        raise SystemExit("The model does not give realis.")
    records = list(map(json.loads, (NTREX / "events.dev.jsonl").read_text(encoding="utf-8").splitlines()))
    gold = not_actual((n, t["type"], t["realis"]) for n, record in enumerate(records) for t in record["triggers"])
    numbers, scores = [n for n, record in enumerate(records) if record["triggers"]], {}
    for code in codes:
        tagged = model.tag(sentences_in(code, [int(records[n]["id"]) - 1 for n in numbers]), normalise_language(code))
        found = not_actual((n, t.type, t.realis) for n, d in zip(numbers, tagged, strict=True) for t in d.triggers)
        pairs = [(found[key], gold[key]) for key in found.keys() & gold.keys()]
        scores[code] = Counts(sum(a and b for a, b in pairs), sum(a for a, _ in pairs), sum(b for _, b in pairs))
        print(f"{code}: {described(scores[code])}; {scores[code].gold} of {len(pairs)} are not actual", flush=True)
    if scores.keys() >= set(PANELS["Broad"]):
        print(f"Broad: {statistics.mean(scores[code].f1 for code in PANELS['Broad']):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=["e3c", "realis"])
    parser.add_argument("folder", type=Path, metavar="OUT|MODEL")
    parser.add_argument("codes", nargs="*", default=["eng", *PANELS["Broad"]])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    args = parser.parse_args()
    if args.measure == "e3c":
        measure_e3c(args.folder, args.split)
    else:
        measure_realis(polyevent.load(args.folder), args.codes)


if __name__ == "__main__":
    main()
