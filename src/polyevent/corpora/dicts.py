"""One document as a dict, and back: what `Document.to_dict` and `Document.from_dict` do."""

import io
import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

import orjson

from polyevent.corpora.checking import Checker
from polyevent.corpora.formats.json import jsonl
from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.native import find_columns, record_of, to_json
from polyevent.corpora.reader import document_of
from polyevent.corpora.records import Reading, ReadOptions, find_name, shown
from polyevent.corpora.scratch_database import SpillingDict
from polyevent.corpora.set_aside import FIELD
from polyevent.document import Document
from polyevent.errors import PolyeventError

logger = logging.getLogger(__name__)

_OPTIONS = {labels: ReadOptions(labels=labels) for labels in (True, False)}


def to_dict(document: Document) -> dict[str, Any]:
    """The line that is written, read back, so that the two cannot differ. It shares nothing with the document."""
    line = io.BytesIO()
    jsonl.write([document], line, Counter())
    row: dict[str, Any] = loads(line.getvalue().decode())
    return row


def from_dict(given: Mapping[str, Any], labels: bool, place: str) -> Document:
    """As a file's line is read, except that a bad annotation is always an error, and that no id is made up."""
    row, reading = _as_json(given, place), Reading(_OPTIONS[labels], [], [], Counter())
    if not (text := find_name(row, ["text"])):
        raise PolyeventError(f'{place}: no "text" among {shown(list(row))}. Give the text under that key.')
    if not isinstance(given[text], str):  # JSON would have made a string of bytes, or of pandas' NA
        raise PolyeventError(f"{place}: the text is {given[text]!r:.60}. Give a string.")
    if triggers := find_name(row, ["triggers"]):
        row["triggers"] = row.pop(triggers)
    record = record_of(place, row, reading, find_columns(row, reading.options, place))
    document = document_of(record, None, SpillingDict())
    if record.id in (None, ""):
        document.id = ""
    if not labels:
        document.fields.pop(FIELD, None)
    elif record.marks is not None:
        checker = Checker(False, reading.skipped)
        document.triggers, _ = checker.check(record, record.marks)
        if faults := checker.messages + checker.argument_messages:
            raise PolyeventError(faults[0])
        checker.finish()
        if counts := [f"{reason}: {count:,}" for reason, count in reading.skipped.items() if count]:
            logger.warning("%s: skipped %s.", place, "; ".join(counts))
    return document


def _as_json(given: Mapping[str, Any], place: str) -> dict[str, Any]:
    """A copy with only JSON's values: a tuple becomes a list, and a NumPy number a plain one."""
    if not isinstance(given, Mapping):
        raise PolyeventError(f'{place}: is {given!r:.60}. Give an object, such as {{"text": "..."}}.')
    try:
        row: dict[str, Any] = loads(to_json(dict(given)).decode())
    except (orjson.JSONEncodeError, ValueError) as error:
        raise PolyeventError(f"{place}: cannot be held as JSON ({error}). Correct it.") from error
    return row
