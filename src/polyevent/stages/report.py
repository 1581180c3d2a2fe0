"""The `report` stage: one page to look at, and its figures as files."""

import logging
import math
from typing import Any

import pyarrow.compute as pc

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors.card import CARD
from polyevent.detectors.neural.translated import CHOICES, TRANSLATED
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output, read_json
from polyevent.io.tables import read_table
from polyevent.lexicon.dictionaries.merging import load_dictionary
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.settings import AlignSettings
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.params import Params
from polyevent.parsing.table import TOKENS
from polyevent.report.coverage import trigger_coverage
from polyevent.report.error_analysis import analyse_errors
from polyevent.report.experiment_tables import finished_experiments
from polyevent.report.experiments import read_experiment
from polyevent.report.page import LanguageResults, Report, render_page, save_figures
from polyevent.report.translation import TranslationView
from polyevent.scoring import score
from polyevent.scoring.event_types import keep_types
from polyevent.stages import modules_of
from polyevent.stages.harness import layout
from polyevent.stages.harness.outputs import output_folder

log = logging.getLogger(__name__)

PAGE, FIGURES, SCORES = layout.REPORTS / "index.html", layout.REPORTS / "figures", layout.REPORTS / "scores.json"
CURVES = {"accurate": layout.REPORTS / "training.json", "fast": layout.REPORTS / "distil.json"}  # for each model
THRESHOLDS = layout.REPORTS / "thresholds.json"


def run(params: Params) -> None:
    summary = read_json(layout.REPORTS / "summary.json")
    gates = [layout.REPORTS / "gates" / f"{stage}.json" for stage in modules_of(params.method)]
    report = Report(
        card=read_json(layout.ACCURATE / CARD),
        summary=summary,
        languages=_languages(params, summary["split"]),
        curves={model: read_json(path) for model, path in CURVES.items() if path.exists()},
        thresholds=read_json(THRESHOLDS) if THRESHOLDS.exists() else [],
        experiments=[read_experiment(layout.EXPERIMENTS, name) for name in finished_experiments(layout.EXPERIMENTS)],
        gates={path.stem: read_json(path) for path in gates if path.exists()},
    )
    if params.targets:
        _add_translation(report, params)
    with atomic_output(PAGE) as scratch, output_folder(FIGURES) as folder:
        scratch.write_bytes(render_page(report).encode())
        save_figures(report, folder)
    log.info("The report is in %s.", PAGE)


def _languages(params: Params, split: str) -> dict[str, LanguageResults]:
    scores, gold, notes = read_json(SCORES), read_documents(layout.GOLD[split]), read_json(layout.GOLD_CARD)
    languages = {}
    for lang in params.languages:
        about = LanguageResults(notes.get(lang, {}).get("note"), notes.get(lang, {}).get("types"))
        labelled = [document for document in gold if document.lang == lang]
        for model in CURVES:
            if figures := scores.get(model, {}).get(lang):
                about.scores[model] = figures
            if not (path := table_path(layout.PREDICTIONS / model, lang)).exists():
                continue
            predicted = read_documents(path)
            if figures:
                predicted = keep_types(predicted, about.scored_types)
                _check_agreement(labelled, predicted, figures, f"the {model} model in {lang}")
                about.accuracy[model] = analyse_errors(labelled, predicted)
            elif predicted:
                about.unscored[model] = predicted
        if len(about.unscored) == 2 and all(any(d.triggers for d in each) for each in about.unscored.values()):
            first, second = about.unscored.values()
            about.agreement = score(first, second).f1
        if about.scores or about.unscored:
            languages[lang] = about
    return dict(sorted(languages.items(), key=lambda item: not item[1].scores))  # those with scores first


def _check_agreement(gold: list[Document], predicted: list[Document], figures: dict[str, Any], name: str) -> None:
    settings = dict(part.split(":", 1) for part in figures["signature"].split("|"))
    scores = score(gold, predicted, settings["metric"])
    for key in ("f1", "precision", "recall"):
        if not math.isclose(found := getattr(scores, key), figures[key], abs_tol=1e-6):
            raise PolyeventError(
                f"{SCORES}: {name} has {key} {figures[key]:.2f}, but its predictions in {layout.PREDICTIONS} score "
                f"{found:.2f}. Run the score stage again."
            )


def _add_translation(report: Report, params: Params) -> None:
    source, settings = params.source, params.section("align", AlignSettings)
    report.alignment = read_json(layout.REPORTS / "alignment.json")
    report.trees = params.parser_for(source) != "none"
    # A table of machine-translated sentences holds the target's own words, with nothing to choose between.
    by_sentence = params.section("translate", TranslateSettings).sentences
    if not (word_by_word := [lang for lang in params.targets if lang not in by_sentence]):
        return
    tokens = read_table(layout.PARSED, TOKENS).filter(pc.field("lang") == source)
    documents = {document.id: document for document in read_documents(layout.TRAIN) if document.lang == source}
    view = TranslationView(tokens, documents, read_table(layout.CHOICES, CHOICES), len(word_by_word))
    for lang in word_by_word:
        translated = read_table(table_path(layout.TRANSLATED, lang), TRANSLATED)
        report.coverage[lang] = trigger_coverage(translated, load_dictionary(settings.legs(source, lang)), source)
        view.add(lang, translated)
    report.translation = {"source": source, "sentences": view.sentences, "targets": view.targets}
