"""Native JSON Lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any

from polyevent.corpora import trigger_codec
from polyevent.corpora.formats.json.objects import Object, read_objects
from polyevent.corpora.native import TREES, dumps, find_columns, record_of, rename_reserved, trees_json
from polyevent.corpora.records import Reading, Record, find_name
from polyevent.corpora.sources import Source
from polyevent.document import Document
from polyevent.errors import PolyeventError

PIECE = 1 << 18  # characters
TRIGGERS_AT_ONCE = 4096


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return records_of(read_objects(source), source, reading)


def records_of(objects: Iterable[tuple[str, Object]], source: Source, reading: Reading) -> Iterator[Record]:
    keys: list[str] | None = None
    for place, row in objects:
        try:
            if list(row) != keys:
                columns, keys = find_columns(row, reading.options, place), list(row)
                labels = find_name(row, ["triggers"])
            if labels not in (None, "triggers"):
                row["triggers"] = row.pop(labels)
            yield record_of(place, row, reading, columns)
        except PolyeventError as error:
            source.refuse(place, error, row)


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    for document in documents:
        row: dict[str, Any] = {"id": document.id, "lang": document.lang}
        if is_long := len(document.text) > PIECE:
            out.write(dumps(row, document.id)[:-1])
            out.writelines(_in_pieces(document))
            row = {}
        else:
            row["text"] = document.text
            if document.triggers is not None:
                row["triggers"] = list(map(trigger_codec.encode, document.triggers))
        if document.sentences is not None:
            row[TREES] = trees_json(document.sentences)
        if document.fields:
            row |= rename_reserved(document.fields)
        line = dumps(row, document.id) + b"\n"
        out.write((b"," if row else b"") + line[1:] if is_long else line)


def _in_pieces(document: Document) -> Iterator[bytes]:
    """The text and triggers of a book, as members of an object, without a second copy of either in memory."""
    text, triggers = document.text, document.triggers
    yield b',"text":"'
    for start in range(0, len(text), PIECE):
        yield dumps(text[start : start + PIECE], document.id)[1:-1]
    yield b'"'
    if triggers is not None:
        yield b',"triggers":['
        for start in range(0, len(triggers), TRIGGERS_AT_ONCE):
            items = list(map(trigger_codec.encode, triggers[start : start + TRIGGERS_AT_ONCE]))
            yield (b"," if start else b"") + dumps(items, document.id)[1:-1]
        yield b"]"
