"""Zero-shot MINION from a few English labels, or from keywords alone. The rest of English MINION is unlabelled text.

    python benchmarks/few_labels.py FOLDER draw1 draw2 draw3     # five sentences a type, and the mean of the draws
    python benchmarks/few_labels.py FOLDER two fifteen           # two of each type from draw1; all three draws
    python benchmarks/few_labels.py FOLDER keywords matching     # few_labels.yaml: learnt from, or only matched

Each run is `dvc repro package` with the `minion` recipe, in one workspace at FOLDER. The runs have the same vocabulary,
so the lexicon's stages are frozen after the first. It needs few/ and minion/ in the folder that POLYEVENT_MIRROR names.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

from retraining import DRAWS, LEXICON_STAGES

import polyevent
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.corpora.schemas import MINION16
from polyevent.document import Trigger
from polyevent.expansion.terms import lemmas_of
from polyevent.lexicon.dictionaries.merging import load_dictionary
from polyevent.lexicon.settings import AlignSettings
from polyevent.params import load_params, read_mapping
from polyevent.scoring import score
from polyevent.text.segment import segment
from polyevent.text.spelling import is_translation

RUNS = [*DRAWS, "two", "fifteen", "keywords", "matching"]
HINTS = read_mapping(Path(__file__).with_suffix(".yaml"), "")
MATCHED_TRANSLATIONS = 3


def labelled_sentences(run):
    def draw(name):
        lines = Path(os.environ["POLYEVENT_MIRROR"], "few", f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return list(map(json.loads, lines))

    if run == "fifteen":
        return list({record["text"]: record for name in DRAWS for record in draw(name)}.values())
    if run == "two":
        counts, kept = Counter(), []
        for record in draw("draw1"):
            if any(counts[trigger["type"]] < 2 for trigger in record["triggers"]):
                counts.update({trigger["type"] for trigger in record["triggers"]})
                kept.append(record)
        return kept
    return draw(run) if run in DRAWS else []


def prepare(folder, run, settings):
    """The workspace's labels and params, for this run."""
    from polyevent.workspace.recipes import params_text
    from polyevent.workspace.scaffold import TEMPLATE, create

    records, english = labelled_sentences(run), {"unlabelled": ["minion/en/dev.json", "minion/en/test.json"]}
    english |= {"train": "data/raw/labels.jsonl"} if records else {}
    settings = [
        f"ingest.corpora.en={json.dumps(english)}",
        f"ingest.types={json.dumps({} if records else HINTS)}",
        *settings,
    ]
    if not (folder / "params.yaml").exists():
        create(folder, "minion", settings)
    params = params_text((TEMPLATE / "params.yaml").read_text(encoding="utf-8"), "minion", settings)
    (folder / "params.yaml").write_text(params, encoding="utf-8")
    (folder / "data/raw").mkdir(parents=True, exist_ok=True)
    (folder / "data/raw/labels.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return load_params(folder / "params.yaml")


def trained(folder, run):
    subprocess.run(["dvc", "repro", "package"], cwd=folder, check=True)
    subprocess.run(["dvc", "freeze", "-q", *LEXICON_STAGES], cwd=folder, check=True)
    model = polyevent.load(folder / "models/accurate")
    if run in DRAWS:  # review.py goes on from these
        shutil.copytree(folder / "models/accurate", folder / run, dirs_exist_ok=True)
    return lambda documents, lang: list(model.tag(documents, trust_lang=True))


def matcher(params):
    """Tags any form of a keyword's best-attested translations in the recipe's dictionaries."""
    hints = params.section("ingest", IngestSettings).hints_for(MINION16)

    def tag(documents, lang):
        dictionary, types = load_dictionary(params.section("align", AlignSettings).legs("en", lang)), {}
        for name, keyword in [(each, word) for each in hints for word in hints[each].keywords["default"]]:
            entries = [entry for entry, _ in dictionary.get(keyword, Counter()).most_common()]
            for entry in [entry for entry in entries if is_translation(keyword, entry)][:MATCHED_TRANSLATIONS]:
                words = [entry[start:end] for spans in segment(entry, lang) for start, end in spans]
                types.setdefault(lemmas_of(words, lang), name)
        return [replace(document, triggers=tuple(matches(document.text, lang, types))) for document in documents]

    return tag


def matches(text, lang, types):
    longest = max(map(len, types))
    for spans in segment(text, lang):
        lemmas, first = lemmas_of([text[start:end] for start, end in spans], lang), 0
        while first < len(spans):
            stops = range(min(first + longest, len(spans)), first, -1)
            if stop := next((stop for stop in stops if lemmas[first:stop] in types), None):
                start, end = spans[first][0], spans[stop - 1][1]
                yield Trigger(start, end, text[start:end], types[lemmas[first:stop]])
            first = stop or first + 1


def measure(folder, run, split, settings):
    params = prepare(folder, run, settings)
    tag = matcher(params) if run == "matching" else trained(folder, run)
    gold = assemble("en", params.targets, IngestSettings(schema="minion16", benchmark="minion")).gold[split]
    scores = {}
    for lang in params.targets:
        documents = [document for document in gold if document.lang == lang]
        scores[lang] = score(documents, tag([replace(document, triggers=None) for document in documents], lang))
    row = {lang: scores[lang].f1 for lang in scores}
    print(run, row, flush=True)
    return row | {
        key: statistics.mean(getattr(s, key) for s in scores.values()) for key in ("precision", "recall", "f1")
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("runs", nargs="+", choices=RUNS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as expand.words=0")
    args = parser.parse_args()
    rows = {run: measure(args.folder, run, args.split, args.set) for run in args.runs}
    if set(DRAWS) <= set(rows):
        rows["the draws' mean"] = {key: statistics.mean(rows[run][key] for run in DRAWS) for key in rows["draw1"]}
    for run, row in rows.items():
        triggers = sum(len(record["triggers"]) for record in labelled_sentences(run))
        print(f"{run} ({args.split}, {triggers} triggers):", *(f"{key} {value:.1f}" for key, value in row.items()))


if __name__ == "__main__":
    main()
