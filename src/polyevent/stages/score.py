"""The `score` stage: tags the gold documents as `polyevent tag` does, and scores the result."""

import logging
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

import polyevent
from polyevent.corpora.parquet import read_documents, write_documents
from polyevent.detectors.tagger import Tagger
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.files import read_json, replacing, write_json
from polyevent.params import Params
from polyevent.report.summary import describe_scores
from polyevent.report.terminal import excerpt
from polyevent.scoring import score
from polyevent.scoring.settings import ScoreSettings
from polyevent.stages import layout
from polyevent.stages.gate import Gate, between, equal, one_of

log = logging.getLogger(__name__)

NAME = "accurate"
HEADLINE = ("precision", "recall", "f1", "interval", "documents", "signature")
UNLABELLED_DOCUMENTS = 200  # tagged for a language with no gold data, to show its trigger rate
EXAMPLES = 3


def run(params: Params) -> None:
    split = params.section("score", ScoreSettings).split
    gold, notes = read_documents(layout.GOLD[split]), read_json(layout.GOLD_CARD)
    if split == "test" and not gold:
        raise PolyeventError("params.yaml: score.split is test, but no language has test data. Add some, or use dev.")
    model, gate = polyevent.load(layout.ACCURATE, trust_code=":" in str(params.train.get("detector"))), Gate("score")
    scores, languages = {}, {}
    with replacing(layout.PREDICTIONS) as folder:
        for lang in params.languages:
            own = [document for document in gold if document.lang == lang]
            if lang == params.source and not own:
                continue
            tagged = _tag(model, own or _unlabelled(lang), lang)
            check_predictions(gate, f"{lang} predictions", tagged, model.types)
            write_documents(tagged, folder / NAME / f"{lang}.parquet")
            languages[lang] = {"triggers_per_10000_characters": _rate(tagged), "examples": _examples(tagged)}
            if own:
                about = notes.get(lang, {})
                covered = about.get("types") or model.types
                scored = [replace(d, triggers=tuple(t for t in d.triggers or () if t.type in covered)) for d in tagged]
                scores[lang] = score(own, scored).to_dict()
                languages[lang]["note"] = about.get("note")
        gate.record()
    summary = {
        "split": split,
        "source": params.source,
        "heldout_source_f1": model.card.training["heldout_f1"],
        "source_triggers_per_10000_characters": _rate(read_documents(layout.HELDOUT)),
        "languages": languages,
    }
    headline = {lang: {key: own[key] for key in HEADLINE} for lang, own in scores.items()}
    write_json({NAME: headline}, layout.REPORTS / "scores.json")
    write_json(summary, layout.REPORTS / "summary.json")
    types = [{"type": f"{lang} {name}", **row} for lang in scores for name, row in scores[lang]["types"].items()]
    write_json(types, layout.REPORTS / "types.json")
    log.info(describe_scores(layout.REPORTS))


def _unlabelled(lang: str) -> list[Document]:
    return [document for document in read_documents(layout.TEXT) if document.lang == lang][:UNLABELLED_DOCUMENTS]


def _tag(model: Tagger, documents: list[Document], lang: str) -> list[Document]:
    return list(tqdm(model.tag(documents), total=len(documents), desc=f"tag {lang}", unit="doc", leave=False))


def _rate(documents: list[Document]) -> float | None:
    characters = sum(len(document.text) for document in documents)
    return (
        round(1e4 * sum(len(document.triggers or ()) for document in documents) / characters, 1) if characters else None
    )


def _examples(documents: list[Document]) -> list[str]:
    return [excerpt(document) for document in documents if document.triggers][:EXAMPLES]


def check_predictions(gate: Gate, name: str, documents: list[Document], types: list[str]) -> None:
    rows = [(d.id, t.text, d.text[t.start : t.end], t.type, t.score) for d in documents for t in d.triggers or ()]
    if rows:  # finding nothing is a poor result, not a broken table
        gate.check(
            name,
            pd.DataFrame(rows, columns=["id", "trigger", "text there", "type", "score"]),
            equal("trigger", "text there", "a trigger does not match its text."),
            one_of("type", types, "a type is not the model's."),
            between("score", 0, 1, "a score is not a probability. Train again."),
        )
