"""The `score` stage: tags the gold documents as `polyevent tag` does, and scores the result."""

import logging
from typing import Any

import pandas as pd
from tqdm import tqdm

from polyevent.corpora.formats.tabular.parquet import read_documents, write_documents
from polyevent.detectors.loading import LoadOptions, open_model
from polyevent.detectors.maxent.model import add_translation_files
from polyevent.detectors.neural.settings import TrainSettings
from polyevent.detectors.tagger import Tagger
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json, write_json
from polyevent.lexicon.translation.cache import using_cache
from polyevent.methods import METHODS
from polyevent.params import Params
from polyevent.report.few_labels import few_labels_advice
from polyevent.report.summary import describe_scores
from polyevent.report.terminal import excerpt
from polyevent.scoring import score
from polyevent.scoring.arguments import VIEWS as ARGUMENT_VIEWS
from polyevent.scoring.event_types import keep_types
from polyevent.scoring.gain import gain, labelled_count, remember
from polyevent.scoring.settings import ScoreSettings
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, equal, one_of
from polyevent.stages.harness.outputs import output_folder

log = logging.getLogger(__name__)

ACCURATE, FAST = "accurate", "fast"
HEADLINE = ("precision", "recall", "f1", "interval", "documents", "signature")
UNLABELLED_DOCUMENTS = 200  # tagged for a language with no gold data, to show its trigger rate
EXAMPLES = 3


@using_cache()
def run(params: Params) -> None:
    split = params.section("score", ScoreSettings).split
    gold, notes = read_documents(layout.GOLD[split]), read_json(layout.GOLD_CARD)
    if split == "test" and not gold:
        raise PolyeventError("params.yaml: score.split is test, but no language has test data. Add some, or use dev.")
    models, gate = _models(params), Gate("score")
    scores: dict[str, dict[str, Any]] = {name: {} for name in models}
    languages: dict[str, dict[str, Any]] = {}
    predictions: list[Document] = []
    with output_folder(layout.PREDICTIONS) as folder:
        for lang in params.languages:
            labelled, about = _measurable(gold, lang, split), notes.get(lang, {})
            if lang == params.source and not labelled:
                continue
            tagged = {name: _tag(model, labelled or _unlabelled(lang), lang) for name, model in models.items()}
            for name, documents in tagged.items():
                check_predictions(gate, f"{name} {lang} predictions", documents, models[name].types)
                write_documents(documents, folder / name / f"{lang}.parquet")
                if labelled:
                    scores[name][lang] = score(labelled, keep_types(documents, about.get("types"))).to_dict()
            predictions += tagged[ACCURATE] if labelled else ()
            languages[lang] = _described(tagged) | ({"note": about.get("note")} if labelled else {})
        gate.record()
    train, heldout = read_documents(layout.TRAIN), read_documents(layout.HELDOUT)
    heldout_f1 = models[ACCURATE].card.training["heldout_f1"]
    summary = {
        "split": split,
        "source": params.source,
        "heldout_source_f1": heldout_f1 if heldout else None,
        "source_triggers_per_10000_characters": _rate(heldout),
        "languages": languages,
    }
    unmeasured = [lang for lang in params.scored_languages if lang not in scores[ACCURATE]]
    if advice := few_labels_advice(train, heldout, read_json(layout.CORPUS_CARD), heldout_f1, unmeasured):
        summary["few_labels"] = advice
    count = labelled_count(models[ACCURATE].card.data)
    if gained := gain(gold, predictions, count, {lang: about.get("types") for lang, about in notes.items()}):
        summary["gain"] = gained
    remember(predictions, models[ACCURATE].name, count)
    if FAST in models:
        summary["unlabelled_words"] = models[FAST].card.training["unlabelled_words"]
    headline = {
        name: {lang: _headline(figures) for lang, figures in by_language.items()}
        for name, by_language in scores.items()
    }
    write_json(headline, layout.REPORTS / "scores.json")
    write_json(summary, layout.REPORTS / "summary.json")
    types = [
        {"type": f"{lang} {n}", **row}
        for lang, figures in scores[ACCURATE].items()
        for n, row in figures["types"].items()
    ]
    write_json(types, layout.REPORTS / "types.json")
    log.info(describe_scores(layout.REPORTS))


def _measurable(gold: list[Document], lang: str, split: str) -> list[Document]:
    """A language's gold documents, unless none has an event: F1 on those would be 0 for any model."""
    documents = [document for document in gold if document.lang == lang]
    if documents and not any(document.triggers for document in documents):
        log.warning("%s: none of its %s %s documents has an event. Label more.", lang, f"{len(documents):,}", split)
        return []
    return documents


def _headline(figures: dict[str, Any]) -> dict[str, Any]:
    """With the F1 of arguments and of each attribute's values, where the model and the gold data both have them."""
    headline = {key: figures[key] for key in HEADLINE}
    details = {
        title: figures["views"][view]["f1"] for view, title in ARGUMENT_VIEWS.items() if view in figures["views"]
    }
    details |= {value: row["f1"] for value, row in figures.get("attributes", {}).items() if row["gold"]}
    return headline | ({"details_f1": details} if details else {})


def _models(params: Params) -> dict[str, Tagger]:
    trust_code = params.section("train", TrainSettings).detector_file is not None
    models = {
        name: open_model(
            layout.MODELS[name], LoadOptions(params.device if name == ACCURATE else None, None, trust_code)
        )
        for name in METHODS[params.method].models
    }
    add_translation_files(models[ACCURATE], params)
    return models


def _described(tagged: dict[str, list[Document]]) -> dict[str, Any]:
    examples = [excerpt(document) for document in tagged[ACCURATE] if document.triggers][:EXAMPLES]
    about: dict[str, Any] = {"triggers_per_10000_characters": _rate(tagged[ACCURATE]), "examples": examples}
    if FAST in tagged and examples:
        about["agreement_f1"] = round(score(tagged[ACCURATE], tagged[FAST]).f1, 1)
    return about


def _unlabelled(lang: str) -> list[Document]:
    return [document for document in read_documents(layout.TEXT) if document.lang == lang][:UNLABELLED_DOCUMENTS]


def _tag(model: Tagger, documents: list[Document], lang: str) -> list[Document]:
    return list(
        tqdm(model.tag(documents, trust_lang=True), total=len(documents), desc=f"tag {lang}", unit="doc", leave=False)
    )


def _rate(documents: list[Document]) -> float | None:
    characters = sum(len(document.text) for document in documents)
    triggers = sum(len(document.triggers or ()) for document in documents)
    return round(1e4 * triggers / characters, 1) if characters else None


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
