"""The `train` stage of `wei2017`: fits the classifier to the chosen groups of features."""

import logging
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors.maxent.classifier import Classifier, design_matrix
from polyevent.detectors.maxent.extraction import FeatureSet
from polyevent.detectors.maxent.model import MaxentCard, triggers_of
from polyevent.detectors.maxent.settings import DEFAULT_THRESHOLD, MaxentSettings
from polyevent.detectors.maxent.storage import save_model
from polyevent.detectors.maxent.training import fit, iob_labels
from polyevent.detectors.tagger import with_triggers
from polyevent.detectors.thresholds import without_thresholds
from polyevent.document import Document, Trigger
from polyevent.io.files import read_json, write_json
from polyevent.io.tables import read_table
from polyevent.params import Params
from polyevent.parsing import parser_files
from polyevent.parsing.folders import PUBLISHED, PUBLISHED_VERSION, find_models
from polyevent.scoring import score
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between
from polyevent.stages.harness.model_archive import write_archive

log = logging.getLogger(__name__)

THRESHOLDS = [step / 20 for step in range(1, 20)]


def run(params: Params) -> None:
    settings, gate = params.section("maxent", MaxentSettings), Gate("train")
    extracted = FeatureSet.model_validate(read_json(layout.FEATURES / layout.FEATURE_SET))
    features = extracted.chosen(settings)
    table = read_table(layout.FEATURES / layout.FEATURE_TABLE, extracted.schema_of_table)
    table = table.select(features.schema_of_table.names)
    documents, heldout = read_documents(layout.TRAIN), read_documents(layout.HELDOUT)
    drawn = random.Random(params.seed).sample(documents, max(round(settings.label_share * len(documents)), 1))
    gate.skipped["training documents outside maxent.label_share"] = len(documents) - len(drawn)

    began, rows = time.process_time(), _rows_of(table, drawn)
    classifier = fit(rows, features.columns, iob_labels(rows, drawn, gate.skipped), settings.variance, params.source)
    log.info("Fitted %s features in %.1f CPU seconds.", f"{len(classifier.names):,}", time.process_time() - began)
    largest = pd.DataFrame({"label": classifier.labels, "weight": np.abs(classifier.weights).max(axis=0)})
    gate.check("weights", largest, between("weight", 0, 1e3, "training diverged. Lower maxent.variance."))
    gate.record()

    curve = _curve(classifier, features, _rows_of(table, heldout), heldout, THRESHOLDS)
    heldout_f1 = next(point["f1"] for point in curve if point["threshold"] == DEFAULT_THRESHOLD)
    training = {
        "seed": params.seed,
        "heldout_f1": heldout_f1,
        **without_thresholds(settings.model_dump()),
        "note": features.note(),
    }
    with write_archive(layout.TRAINED["accurate"]) as folder:
        card = MaxentCard(
            method=params.method,
            source=params.source,
            targets=[],
            types=read_json(layout.CORPUS_CARD)["types"],
            data=_provenance(features),
            training=training,
            parser=_save_parser(params.parser_for(params.source), params.source, folder),
            features=features,
            labels=classifier.labels,
            threshold=DEFAULT_THRESHOLD,
        )
        save_model(card, classifier, layout.LEXICON, layout.FEATURES, folder)
    write_json(curve, layout.REPORTS / "thresholds.json")


def _save_parser(spec: str, lang: str, folder: Path) -> str:
    """As `Parser.save`, without loading the parser, which takes as long as training."""
    if parser_files(spec, lang):
        return find_models(Path(spec).expanduser(), lang).save(folder, lang)
    return f"{PUBLISHED}@{PUBLISHED_VERSION}" if (keyword := spec.strip().lower()) == PUBLISHED else keyword


def _rows_of(table: pa.Table, documents: Sequence[Document]) -> pa.Table:
    return table.filter(pc.is_in(table["doc_id"], pa.array([document.id for document in documents], pa.string())))


def _curve(
    classifier: Classifier, features: FeatureSet, table: pa.Table, gold: list[Document], thresholds: list[float]
) -> list[dict[str, float]]:
    probabilities, points = classifier.probabilities(design_matrix(table, features.columns, classifier.names)), []
    texts = {document.id: document.text for document in gold}
    for threshold in thresholds:
        found: dict[str, list[Trigger]] = {doc_id: [] for doc_id in texts}
        for doc_id, trigger in triggers_of(table, texts, classifier.runs(table, probabilities, threshold)):
            found[doc_id].append(trigger)
        scores = score(gold, [with_triggers(document, found[document.id]) for document in gold])
        points.append({"threshold": threshold, "precision": scores.precision, "recall": scores.recall, "f1": scores.f1})
    return points


def _provenance(features: FeatureSet) -> list[dict[str, Any]]:
    credits = read_json(layout.LEXICON / layout.CREDITS)
    data = read_json(layout.CORPUS_CARD)["data"] + [
        credit for path in features.tables() for credit in credits[path.name]
    ]
    data += [{"role": "entity types", "name": features.entities}] * bool(features.entities)
    data += [
        {"role": "sentence translations", "lang": lang, "name": source.name or source.path or "Apertium"}
        for lang, source in features.languages.items()
        if source
    ]
    return [entry for number, entry in enumerate(data) if entry not in data[:number]]
