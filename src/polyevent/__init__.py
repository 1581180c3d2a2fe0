"""Polyevent: event labels in one language in, an event detector for other languages out."""

import os
from typing import TYPE_CHECKING

from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError, TransientError

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger

__all__ = ["Document", "PolyeventError", "TransientError", "Trigger", "load"]


def load(
    folder: str | os.PathLike[str],
    *,
    device: str | None = None,
    threads: int | None = None,
    trust_code: bool = False,
    threshold: float | None = None,
) -> "Tagger":
    """Open a model's folder or URL. It runs on all cores, or on the GPU when there is one and the model can use it.

    `trust_code` lets a model with a detector of your own run that class's code. `threshold` replaces the
    model's thresholds, in every language.
    """
    from polyevent.detectors.loading import LoadOptions, open_model

    return open_model(folder, LoadOptions(device, threads, trust_code, threshold))
