"""From documents to a file, a folder or standard output."""

import gzip
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyevent.corpora import formats
from polyevent.corpora.set_aside import FIELD
from polyevent.corpora.sources import ARCHIVES, STDIN
from polyevent.document import Document, with_ids
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output
from polyevent.io.overwriting import protecting_inputs
from polyevent.io.remote import is_url, redact_url, uploading, url_file_name

if TYPE_CHECKING:
    from polyevent.corpora.formats.events.rows import ModelLabels

logger = logging.getLogger(__name__)

EVENTS = "events"

# How many of each part a document has, for the formats that lack a place for it.
PARTS: dict[str, Callable[[Document], int]] = {
    "languages": lambda document: document.lang is not None,
    "other fields": lambda document: len(document.fields) - (FIELD in document.fields),
    "set-aside triggers": lambda document: len(document.fields.get(FIELD) or ()),
    "dependency trees": lambda document: len(document.sentences or ()),
    "scores": lambda document: sum(trigger.score is not None for trigger in document.triggers or ()),
    "realis values": lambda document: sum(trigger.realis is not None for trigger in document.triggers or ()),
    "arguments": lambda document: sum(len(t.arguments) for t in document.triggers or () if t.arguments),
    "attributes": lambda document: sum(len(t.attributes) for t in document.triggers or () if t.attributes),
}


def write(
    documents: Iterable[Document],
    path: Path | str | None,
    format: str | None = None,
    *,
    labels: "ModelLabels | None" = None,
) -> Counter[str]:
    """Write documents as they come. Logs and returns the counts of what the format could not hold.

    A file or folder is written atomically. None, or `-`, is standard output. A file may have a URL.
    It is an error if `documents` are still to be read from the file that would be replaced.
    `labels` are those of the model that tagged them, for the columns of the format `events`.
    """
    target, documents = _target(path), with_ids(documents)
    name = output_format(path, format)
    entry = formats.FORMATS[name]
    losses = Counter(dict.fromkeys(entry.lacks, 0))

    def counted() -> Iterator[Document]:
        for document in documents:
            for part in entry.lacks:
                if count := PARTS[part](document):
                    losses[part] += count
            yield document

    with protecting_inputs(path), ExitStack() as stack:
        out: Any
        if target is None:
            sys.stdout.flush()
            out = sys.stdout.buffer
            stack.callback(out.flush)
        elif entry.writes == "folder":
            out = stack.enter_context(atomic_output(target))
            out.mkdir()
        else:
            scratch = stack.enter_context(uploading(str(path)) if is_url(path) else atomic_output(target))
            out = stack.enter_context(scratch.open("wb", 1 << 16))
            if target.suffix.lower() == ".gz":
                out = stack.enter_context(gzip.GzipFile("", "wb", 6, out, mtime=0))
        further = (target, labels) if name == EVENTS else ()
        formats.load(name).write(counted() if entry.lacks else documents, out, losses, *further)
    warn_losses(target or "standard output", name, losses)
    return +losses


def warn_losses(output: object, format: str, losses: Counter[str]) -> None:
    if counts := "; ".join(f"{part}: {count:,}" for part, count in (+losses).items()):
        logger.warning("%s: %s could not hold %s.", output, format, counts)


def _target(path: Path | str | None) -> Path | None:
    """Of a URL, its file's name."""
    return None if path is None or str(path) == STDIN else Path(url_file_name(str(path)) if is_url(path) else path)


def output_format(location: Path | str | None, format: str | None = None) -> str:
    """The format to write, once it is sure that `location` can take it."""
    path = _target(location)
    choices = ", ".join(formats.WRITABLE)
    name = formats.canonical_name(format) if format else (path and formats.by_suffix(path.name)) or "jsonl"
    if name == EVENTS:
        formats.load(name).file_kind(path)
    elif path and path.name.lower().endswith((*ARCHIVES, ".xlsx", ".xls")):
        raise PolyeventError(
            f"{path}: archives and workbooks are not written, except .xlsx with --to {EVENTS}. "
            f"Add that, or name a file for one of: {choices}."
        )
    if name == "text" and not format:
        name = "jsonl"
    kind = formats.FORMATS[name].writes
    if kind is None:
        raise PolyeventError(f"{path or 'standard output'}: {name} is only read. Choose with --to from: {choices}.")
    if kind == "file":
        if path and not is_url(location) and path.is_dir():
            raise PolyeventError(f"{path}: is a folder, but {name} is one file. Name a file, or use --to brat.")
    elif is_url(location):
        raise PolyeventError(
            f"{redact_url(location)}: {name} is many files, and is not written to a URL. Name a folder."
        )
    elif path is None or not format:
        raise PolyeventError(f"{path or 'standard output'}: {name} is many files. Name a folder, with --to {name}.")
    elif path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise PolyeventError(f"{path}: exists, and writing {name} would replace it. Name a new or empty folder.")
    return name
