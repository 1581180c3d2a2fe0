"""A feature model as one movable folder: its weights, and a copy of all that its features are made from."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa

from polyevent.detectors.card import CARD, read_card
from polyevent.detectors.loading import LoadOptions
from polyevent.detectors.maxent.classifier import Classifier
from polyevent.detectors.maxent.extraction import Extractor
from polyevent.detectors.maxent.model import MaxentCard, MaxentModel
from polyevent.errors import PolyeventError
from polyevent.io.files import write_json
from polyevent.io.tables import declare, read_table, write_table
from polyevent.parsing import load_saved_parser

WEIGHTS, LEXICON = "weights.parquet", "lexicon"


def _schema(labels: list[str]) -> pa.Schema:
    return declare("weights", [("feature", pa.string()), *((label, pa.float32()) for label in labels)])


def save_model(card: MaxentCard, classifier: Classifier, lexicon: Path, models: Path, folder: Path) -> None:
    """The parser is saved apart, since the card names it."""
    copies = {lexicon / name: folder / LEXICON / name for name in card.features.tables()}
    for name in card.features.models():
        copies |= {path: folder / name / path.name for path in (models / name).iterdir()}
    for original, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    write_table(pa.table([classifier.names, *classifier.weights.T], schema=_schema(card.labels)), folder / WEIGHTS)
    write_json(card.model_dump(exclude={"features"}) | {"features": card.features.to_json()}, folder / CARD)


def load_model(folder: Path, options: LoadOptions) -> MaxentModel:
    card = read_card(folder, MaxentCard)
    table = read_table(folder / WEIGHTS, schema := _schema(card.labels))
    if not table.schema.equals(schema):
        raise PolyeventError(f"{folder / WEIGHTS}: its labels are not the card's. Copy the whole model again.")
    if options.threads is not None:
        import torch

        torch.set_num_threads(options.threads)
    weights = np.column_stack([table[label].to_numpy() for label in card.labels])
    return MaxentModel(
        card,
        Classifier(card.labels, table["feature"].combine_chunks(), weights),
        Extractor(card.features, card.source, folder / LEXICON, folder, options.device),
        lambda lang: load_saved_parser(card.parser, lang, folder, options.device),
    )
