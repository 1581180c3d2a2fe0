"""Reading a feed, where an odd record is kept and marked, and only a file that is wrong as a whole is an error."""

import json
import logging
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain
from typing import Any

from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.native import TREES, join_leading_columns, record_of
from polyevent.corpora.records import Reading, ReadOptions, Record, find_name, shown, whole_id
from polyevent.corpora.sources import UnreadableRecord, not_utf8
from polyevent.errors import PolyeventError
from polyevent.languages import normalise_language
from polyevent.text.surrogates import encodable

logger = logging.getLogger(__name__)

UNTAGGED = "polyevent_untagged"  # the field that says why a record has no triggers
WARNING = "polyevent_warning"  # the field that says what is odd about a record that can still be tagged
HEAD_RECORDS, HEAD_CHARACTERS = 1000, 100_000  # from which a file is judged as a whole
NO_LANGUAGE = {"", "unknown", "none", "null", "nan", "n/a"}
BAD_BYTES = "bytes that are not UTF-8"

_NUMBER = re.compile(r"(.*?)(\d*)\)?")  # of a place: its file, and its line or row
_LAST_COMMA = re.compile(r"(?:, ?\}|\},) ?$")

Judged = tuple[Record, PolyeventError | None]  # with the error to raise if no record of its file is any better


class Feed:
    """Mends the records of one read, and counts what was odd."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._refused: deque[tuple[str, PolyeventError]] = deque()
        self._counts, self._first = Counter[str](), ""

    def reject(self, place: str, error: PolyeventError) -> None:
        self._refused.append((place, error))

    def records(self, records: Iterator[Record], name: str) -> Iterator[Record]:
        """The records of one file or folder, with those that its format refused back in their places."""
        judged = self._in_order(records)
        try:
            head = self._head(judged)
        except PolyeventError as error:  # a header in UTF-16, say, which no advice about columns would mend
            raise not_utf8(name, str(error)) or error from None
        for record, _ in chain(head, judged):
            yield self._mended(record)

    def mark(self, record: Record, kind: str, problem: str, field: str = WARNING) -> None:
        message = encodable(problem if problem.startswith(record.place) else f"{record.place}: {problem}")
        record.fields[field] = f"{record.fields[field]} {message}" if field in record.marked else message
        if not record.marked:
            self._counts[kind] += 1
        record.marked += (field,)
        self._first = self._first or message

    def set_aside(self, record: Record, name: str, value: Any) -> None:
        """Keep an unusable text, id or language among the fields."""
        while (name := f"input_{name}") in record.fields:
            pass
        record.fields[name] = value

    def warn(self) -> None:
        if self._counts:
            logger.warning(
                "Odd records: %s (%s). Each is in the output, with the field %s, or %s if it has no text to tag. "
                "The first is at %s",
                f"{self._counts.total():,}",
                "; ".join(f"{kind}: {count:,}" for kind, count in self._counts.most_common()),
                WARNING,
                UNTAGGED,
                self._first,
            )

    def _head(self, judged: Iterator[Judged]) -> list[Judged]:
        head, characters = [], 0
        for record, error in judged:
            head.append((record, error))
            characters += len(record.text) if isinstance(record.text, str) and not error else 0
            if len(head) == HEAD_RECORDS or characters >= HEAD_CHARACTERS:
                break
        errors = [error for _, error in head if error]
        # Accents that are all bad show another encoding. Beside sound ones, they show a damaged record.
        is_utf8 = any(not (error or "".join(_strings(record)).isascii()) for record, error in head)
        if not is_utf8 and (bad_bytes := [error for error in errors if "is not UTF-8" in str(error)]):
            raise bad_bytes[0]
        if head and len(errors) == len(head):
            raise errors[0]
        return head

    def _in_order(self, records: Iterator[Record]) -> Iterator[Judged]:
        """A format may read ahead, and so refuse a record before it gives those above it."""
        for record in records:
            while self._refused and _comes_before(self._refused[0][0], record.place):
                yield self._salvaged(*self._refused.popleft())
            yield record, self._fault(record)
        while self._refused:
            yield self._salvaged(*self._refused.popleft())

    def _fault(self, record: Record) -> PolyeventError | None:
        for value in _strings(record):
            if not value.isascii() and (error := not_utf8(record.place, value)):
                record.text, record.id, record.lang = map(_encodable, (record.text, record.id, record.lang))
                record.fields = {encodable(name): _encodable(value) for name, value in record.fields.items()}
                self.mark(record, BAD_BYTES, str(error))
                return error
        if isinstance(record.text, str | None):
            return None
        return PolyeventError(f"{record.place}: the text is {shown(record.text)}. Give a string.")

    def _salvaged(self, place: str, error: PolyeventError) -> Judged:
        """What can be read of a refused record."""
        content = error.content if isinstance(error, UnreadableRecord) else None
        content = content.rstrip("\r\n") if isinstance(content, str) else content
        row = content if isinstance(content, dict) else _forgiving_json(content)
        if not isinstance(row, dict):
            record = Record(place, place, "", fields={"input_record": _encodable(content)})
            self.mark(record, "unreadable", str(error), UNTAGGED)
            return record, error
        options = self._options
        text = find_name(row, [options.text_column or "text"])
        key = find_name(row, [options.id_column or "id"])
        lang = find_name(row, [options.lang_column] if options.lang_column else ["lang", "language"])
        row = {name: value for name, value in row.items() if name not in (TREES, "triggers")}
        record = record_of(place, row, Reading(options, [], [], Counter()), (text, key, lang))
        if options.leading_columns:
            join_leading_columns(record, options)
        self._fault(record)
        if isinstance(record.text, str):
            self.mark(record, "read in part", str(error))
        return record, error

    def _mended(self, record: Record) -> Record:
        if not isinstance(record.text, str):
            if record.text is None:
                self.mark(record, "no text", "it has no text.", UNTAGGED)
            else:
                self.mark(record, "no text", f"the text is {shown(record.text)}, not a string.", UNTAGGED)
                self.set_aside(record, "text", record.text)
            record.text, record.marks, record.sentences = "", None, None
        elif not (record.marked or (record.text and not record.text.isspace())):
            self.mark(record, "no text", "the text is empty.")
        if not isinstance(record.id, str | None) and whole_id(record.id) is None:
            self.mark(record, "bad id", f"the id {shown(record.id)} is no string or whole number, and was replaced.")
            self.set_aside(record, "id", record.id)
            record.id = None
        if record.lang is not None and not _may_be_language(record.lang):
            self.mark(record, "bad language", f"{shown(record.lang)} names no language, and was not used.")
            self.set_aside(record, "lang", record.lang)
            record.lang = None
        return record


def _may_be_language(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip().lower() in NO_LANGUAGE or normalise_language(value))


def _strings(record: Record) -> list[str]:
    values = (record.text, record.id, record.lang, *record.fields, *record.fields.values())
    return [value for value in values if type(value) is str]


def _encodable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_encodable, value))
    return encodable(value) if isinstance(value, str) else value


def _forgiving_json(line: Any) -> Any:
    """A line that only a last comma, a raw tab, a bad byte or half an emoji keeps from being JSON. Otherwise None."""
    try:
        line = _LAST_COMMA.sub("}", line)
        return loads(encodable(json.dumps(json.loads(line, strict=False), ensure_ascii=False)))
    except (TypeError, ValueError, RecursionError):
        return None


def _comes_before(refused: str, place: str) -> bool:
    (file, number), (other_file, other) = (_NUMBER.fullmatch(each).groups() for each in (refused, place))  # type: ignore[union-attr]
    return file != other_file or int(number or 0) <= int(other or 0)
