"""The objects in a JSON file, one at a time, whether they are one to a line, indented, or in one array."""

import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

import orjson

from polyevent.corpora.native import TREES, to_json
from polyevent.corpora.records import Reading, Record, fold_name, shown
from polyevent.corpora.sources import MAX_RECORD, Source, not_utf8, numbered_lines, too_long
from polyevent.errors import PolyeventError

Object = dict[str, Any]
Convert = Callable[[str, Object], Record]

_TOO_DEEP = "it is nested too deeply"
_CHUNK = 1 << 16
_EXACT = frozenset((str, int, bool, type(None)))  # what orjson never rounds or nests
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(parse_constant=lambda name: None)  # Python and pandas write a missing value as NaN


def read_objects(source: Source) -> Generator[tuple[str, Object], None, None]:
    """Each object with its place."""
    with source.open() as stream:
        number = 1
        while (head := stream.readline(_CHUNK)).isspace():
            number += head.endswith(("\n", "\r"))
        if _is_multiline(head, source):
            values = _MultilineValues(stream, source.name, head, number).values()
        else:
            if not head.endswith(("\n", "\r")):
                head += stream.readline(MAX_RECORD + 1 - len(head))
            if len(head) > MAX_RECORD:
                raise too_long(f"{source.name}:{number}")
            values = _by_line(chain([(number, head)], numbered_lines(stream, source.name, number + 1)), source)
        yield from only_objects(values, source)


def only_objects(values: Iterable[tuple[str, Any]], source: Source) -> Iterator[tuple[str, Object]]:
    for place, value in values:
        if type(value) is dict:
            yield place, value
        else:
            message = f'{place}: a record is {shown(value)}. Give an object, such as {{"text": "..."}}.'
            source.refuse(place, PolyeventError(message), value)


def _is_multiline(head: str, source: Source) -> bool:
    """Whether a file that starts with this line has arrays, or records of several lines."""
    line = head.strip()
    if source.reject and source.has_suffix(".jsonl", ".ndjson") and line != "{" and not line.endswith("},"):
        return bool(re.match(r"\[\s*({|$)", line))  # otherwise the first record may just be a bad one
    return line.startswith("[") or (head.endswith(("\n", "\r")) and line.endswith(("{", "[", ",")))


@contextmanager
def wrap_layout_errors(corpus: str, place: str) -> Iterator[None]:
    """A missing key, or a value of the wrong kind, means that the record is not of this corpus."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PolyeventError(
            f"{place}: not a {corpus} record ({problem}). Correct it, or name the file's format with --from."
        ) from error


def convert_objects(source: Source, corpus: str, convert: Convert, reading: Reading) -> Iterator[Record]:
    def record_of(place: str, item: Object) -> Record:
        with wrap_layout_errors(corpus, place):
            record = convert(place, dict(item))
        if not reading.options.labels:
            keep_fields(record, item)
        return record

    return source.convert_each(read_objects(source), record_of)


def object_reader(corpus: str, convert: Convert) -> Callable[[Source, Reading], Iterator[Record]]:
    """The `read` of a format in which each object is one record."""
    return lambda source, reading: convert_objects(source, corpus, convert, reading)


def keep_fields(record: Record, item: Object) -> None:
    """Where labels are not read, they pass through like any other field."""
    parts = {"id": record.id, "lang": record.lang, "language": record.lang, "text": record.text}
    record.fields = {
        key: value
        for key, value in item.items()
        if key not in ("triggers", TREES) and (fold_name(key) not in parts or parts[fold_name(key)] != value)
    }


def scalar_fields(item: Object, *taken: str) -> Object:
    """A record's plain values, such as its title, without its layers of annotation."""
    return {key: value for key, value in item.items() if key not in taken and not isinstance(value, list | dict)}


def _not_json(place: str, error: Exception) -> PolyeventError:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 15, 0) : error.pos + 25]
        return PolyeventError(f"{place}: not JSON ({error.msg.removesuffix(' at')} near {shown(near)}). Correct it.")
    reason = _TOO_DEEP if isinstance(error, RecursionError) else error
    return PolyeventError(f"{place}: unusable JSON ({reason}). Correct the record.")


def loads(content: str) -> Any:
    """Parse JSON, or raise ValueError."""
    try:
        value = orjson.loads(content)
    except ValueError:
        return _storable(_decoded(content))
    if type(value) is dict and _EXACT.issuperset(map(type, value.values())):
        return value
    # orjson reads an integer beyond 64 bits, which has 19 digits or more, as a float.
    may_be_rounded = b"0" * 19 in content.encode().translate(_DIGITS_AS_ZEROS)
    return _storable(_decoded(content) if may_be_rounded else value)


def _decoded(content: str) -> Any:
    try:
        return _DECODER.decode(content)
    except RecursionError as error:
        raise ValueError(_TOO_DEEP) from error


def _storable(value: Any) -> Any:
    """Refuse what no output could hold: lone surrogates, and nesting beyond 254 levels."""
    try:
        to_json([value])
    except orjson.JSONEncodeError as error:
        raise ValueError(_TOO_DEEP if "recursion" in str(error).lower() else error) from error
    return value


def _by_line(lines: Iterator[tuple[int, str]], source: Source) -> Iterator[tuple[str, Any]]:
    for number, line in lines:
        place = f"{source.name}:{number}"
        try:
            value = loads(line)
        except ValueError:
            if not (line := line.lstrip("\ufeff").strip()):  # joined files have a BOM at each seam
                continue
            try:
                value = loads(line)
            except ValueError as error:
                source.refuse(place, not_utf8(place, line) or _not_json(place, error), line)
                continue
        yield place, value


class _MultilineValues:
    """Values that run over lines, or the items of arrays, read without holding the whole file."""

    def __init__(self, stream: IO[str], name: str, head: str, line: int) -> None:
        self._stream, self._name, self._buffer, self._line = stream, name, head, line
        self._at = 0

    def values(self) -> Iterator[tuple[str, Any]]:
        count = 0
        while first := self._peek():
            if first != "[":
                yield f"{self._name}:{self._line}", self._value()
                self._at += self._peek() == ","
                continue
            self._at += 1
            while self._peek() != "]":
                count += 1
                yield f"{self._name}:{self._line} (record {count})", self._value()
                if self._peek() not in (",", "]"):
                    raise PolyeventError(f"{self._name}:{self._line}: not JSON (expected , or ]). Is it cut short?")
                self._at += self._peek() == ","
            self._at += 1

    def _advance(self, end: int) -> None:
        self._line += self._buffer.count("\n", self._at, end)
        self._at = end

    def _refill(self) -> bool:
        held = len(self._buffer) - self._at
        if held > MAX_RECORD:
            raise too_long(f"{self._name}:{self._line}")
        if more := self._stream.read(min(max(16 * _CHUNK, 3 * held), MAX_RECORD + 1 - held)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _peek(self) -> str:
        while True:
            self._advance(_SPACE.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._refill():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
                self._advance(end)
                return _storable(value)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not (cut_off and self._refill()):
                    self._advance(error.pos)
                    raise _not_json(f"{self._name}:{self._line}", error) from error
            except (ValueError, RecursionError) as error:
                raise _not_json(f"{self._name}:{self._line}", error) from error
