"""Parquet: Polyevent's table of documents, and anyone's table of articles."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from polyevent.corpora.native import TREES, dumps, find_columns, record_of, trees_json
from polyevent.corpora.records import Reading, Record, shown
from polyevent.corpora.sources import Source, check_unpacked
from polyevent.document import Document, Token, Trigger
from polyevent.errors import PolyeventError
from polyevent.tables import declare, kind_of, read_table, write_table

TRIGGER = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("type", pa.string()),
        ("score", pa.float64()),
        ("fragments", pa.list_(pa.list_(pa.int32()))),
        ("realis", pa.string()),
    ]
)
TOKEN = pa.struct([(name, pa.int32() if name in ("start", "end", "head") else pa.string()) for name in Token._fields])
DOCUMENTS = declare(
    "documents",
    [
        ("id", pa.string()),
        ("lang", pa.string()),
        ("text", pa.string()),
        ("triggers", pa.list_(TRIGGER)),  # null: not labelled
        ("sentences", pa.list_(pa.list_(TOKEN))),  # null: the corpus gave no trees
        ("fields", pa.string()),  # a JSON object, or null
    ],
)
BATCH = 2048


def to_table(documents: Iterable[Document]) -> pa.Table:
    return pa.Table.from_pylist([_row(document) for document in documents], schema=DOCUMENTS)


def from_table(table: pa.Table) -> list[Document]:
    """The documents in a table that `to_table` made. They are not checked again."""
    return [_document(row) for row in table.select(DOCUMENTS.names).to_pylist()]


def write_documents(documents: Iterable[Document], path: Path) -> None:
    write_table(to_table(documents), path)


def read_documents(path: Path) -> list[Document]:
    return from_table(read_table(path, DOCUMENTS))


def _row(document: Document) -> dict[str, Any]:
    triggers = document.triggers and [
        (t.start, t.end, t.text, t.type, t.score, t.fragments or None, t.realis) for t in document.triggers
    ]
    return {
        "id": document.id,
        "lang": document.lang,
        "text": document.text,
        "triggers": triggers,
        "sentences": document.sentences and trees_json(document.sentences),
        "fields": dumps(document.fields, document) if document.fields else None,
    }


def _document(row: dict[str, Any]) -> Document:
    document = Document(row["id"], row["text"], row["lang"], fields=orjson.loads(row["fields"] or "{}"))
    if row["triggers"] is not None:
        document.triggers = tuple(
            Trigger(**item | {"fragments": tuple(map(tuple, item["fragments"] or ()))}) for item in row["triggers"]
        )
    if row["sentences"] is not None:
        document.sentences = tuple(tuple(Token(**item) for item in sentence) for sentence in row["sentences"])
    return document


def read(source: Source, reading: Reading) -> Iterator[Record]:
    rows = _rows(source)
    schema = next(rows)
    kind = kind_of(schema, source.name)
    if kind not in (None, "documents"):
        raise PolyeventError(f"{source.name}: holds a table of kind {kind!r}, not documents. Check the path.")
    # pandas drops the declaration when it saves our table again.
    ours = set(DOCUMENTS.names) <= set(schema.names)
    columns = find_columns(schema.names, reading.options, source.name)
    for number, row in enumerate(rows, 1):
        place = f"{source.name} (row {number})"
        if ours:
            row[TREES] = row.pop("sentences")
            row = _fields(row.pop("fields"), place) | row
        if row[columns[0]] is None:
            row[columns[0]] = ""
        yield record_of(place, row, reading, columns)


def _fields(cell: Any, place: str) -> dict[str, Any]:
    try:
        return orjson.loads(cell or "{}") | {}
    except (orjson.JSONDecodeError, TypeError) as error:
        raise PolyeventError(f'{place}: "fields" is {shown(cell)}. Give a JSON object, or null.') from error


def _rows(source: Source) -> Iterator[Any]:
    """The schema, then each row."""
    with ExitStack() as stack:
        stream = stack.enter_context(source.binary())
        if not stream.seekable():
            piped, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(piped, stream)
        try:
            file = pq.ParquetFile(stream)
            groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
            check_unpacked(source.name, sum(group.total_byte_size for group in groups), stream.seek(0, 2))
            yield file.schema_arrow
            for batch in file.iter_batches(BATCH, use_threads=False):
                batch.validate(full=True)
                yield from batch.to_pylist()
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            reason = " ".join(str(error).split())
            raise PolyeventError(f"{source.name}: not a whole Parquet file ({reason}). Make it again.") from error


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    documents = iter(documents)
    with pq.ParquetWriter(out, DOCUMENTS, compression="zstd") as writer:
        while batch := list(islice(documents, BATCH)):
            writer.write_table(to_table(batch))
