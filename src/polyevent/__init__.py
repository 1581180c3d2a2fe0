"""Polyevent: event labels in one language in, an event detector for other languages out."""

import os
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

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


def _to_dict(document: Document) -> dict[str, Any]:
    """The document as a line of native JSON Lines holds it."""
    from polyevent.corpora.dicts import to_dict

    return to_dict(document)


def _from_dict(record: Mapping[str, Any], *, labels: bool = True, place: str = "the record") -> Document:
    """The checked document of a native record. Errors begin with `place`. Without `labels`, triggers are not read."""
    from polyevent.corpora.dicts import from_dict

    return from_dict(record, labels, place)


def _notebook_html(document: Document) -> str:
    from polyevent.report.marking import notebook_html

    return notebook_html(document)


def _html_format() -> ModuleType:
    from polyevent.report import html_format

    return html_format


# These are attached here, so that `document` never imports `corpora`, and the lower packages never import the report.
Document.to_dict = _to_dict  # type: ignore[method-assign,assignment]
Document.from_dict = staticmethod(_from_dict)  # type: ignore[method-assign]
Document._repr_html_ = _notebook_html  # type: ignore[attr-defined]
format_plugins.LOADERS["html"] = _html_format
