"""Polyevent: event labels in one language in, an event detector for other languages out."""

import os
from types import ModuleType
from typing import TYPE_CHECKING

from polyevent.document import Argument, Document, Trigger
from polyevent.errors import PolyeventError, TransientError
from polyevent.io import format_plugins

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger

__all__ = ["Argument", "Document", "PolyeventError", "TransientError", "Trigger", "load"]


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


def _notebook_html(document: Document) -> str:
    from polyevent.report.marking import notebook_html

    return notebook_html(document)


def _html_format() -> ModuleType:
    from polyevent.report import html_format

    return html_format


# HTML is drawn by the report's templates. It is attached here, so that the lower packages never import the report.
Document._repr_html_ = _notebook_html  # type: ignore[attr-defined]
format_plugins.LOADERS["html"] = _html_format
