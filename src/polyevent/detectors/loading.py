"""Opening a model folder of any kind. Only its own kind's libraries are imported."""

import importlib
from pathlib import Path
from typing import NamedTuple

from polyevent.detectors.card import CARD, Card, read_card
from polyevent.detectors.tagger import Tagger
from polyevent.errors import PolyeventError

# By the card's method: the module that has `load_model(folder, options)`.
STORAGE = {
    "liu2019": "polyevent.detectors.storage",
    "encoder": "polyevent.detectors.storage",
    "wei2017": "polyevent.detectors.maxent.storage",
    "fast": "polyevent.detectors.fast.storage",
}


class LoadOptions(NamedTuple):
    device: str | None = None
    threads: int | None = None
    trust_code: bool = False


def open_model(folder: Path, options: LoadOptions) -> Tagger:
    method = read_card(folder, Card).method
    if method not in STORAGE:
        raise PolyeventError(f"{folder / CARD}: method {method!r:.60} is not known here. Upgrade polyevent.")
    if options.threads is not None and options.threads < 1:
        raise PolyeventError(f"threads is {options.threads}. Give 1 or more.")
    return importlib.import_module(STORAGE[method]).load_model(folder.resolve(), options)
