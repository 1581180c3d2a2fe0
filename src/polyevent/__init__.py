"""Polyevent: event labels in one language in, an event detector for other languages out."""

import os
from typing import TYPE_CHECKING

from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError

if TYPE_CHECKING:
    from polyevent.detectors.model import Model

__all__ = ["Document", "PolyeventError", "Trigger", "load"]


def load(folder: str | os.PathLike[str], *, device: str | None = None, threads: int | None = None) -> "Model":
    """Open a model folder. It runs on the GPU when there is one, and otherwise on all cores."""
    from polyevent.detectors.card import read_card

    card = read_card(folder)  # before torch, so that a wrong path is refused at once
    from polyevent.detectors.storage import load_model

    return load_model(folder, card, device, threads)
