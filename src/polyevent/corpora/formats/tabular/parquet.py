"""Parquet: Polyevent's table of documents, and anyone's table of articles."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from polyevent.corpora import trigger_codec
from polyevent.corpora.formats.json import tagged_tokens
from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.formats.tabular.spool import Spool, batches
from polyevent.corpora.formats.tabular.table_rows import records, seekable
from polyevent.corpora.native import TREES, dumps, find_columns, record_of, rename_reserved, trees_json
from polyevent.corpora.records import Reading, Record, shown
from polyevent.corpora.sources import MAX_RATIO, MAX_RECORD, Source, check_unpacked
from polyevent.document import Document, Token
from polyevent.errors import PolyeventError
from polyevent.io.tables import declare, kind_of, read_table, write_table

TOKEN = pa.struct([(name, pa.int32() if name in ("start", "end", "head") else pa.string()) for name in Token._fields])
DOCUMENTS = declare(
    "documents",
    [
        ("id", pa.string()),
        ("lang", pa.string()),
        ("text", pa.string()),
        ("triggers", pa.list_(trigger_codec.arrow_type())),  # null: not labelled
        ("sentences", pa.list_(pa.list_(TOKEN))),  # null: the corpus gave no trees
        ("fields", pa.string()),  # a JSON object, or null
    ],
)
WITH_ARGUMENTS = DOCUMENTS.set(3, pa.field("triggers", pa.list_(trigger_codec.arrow_type(with_arguments=True))))
ROWS_AT_ONCE = 256
GROUP_BYTES = 8 << 20  # a writer keeps a note of every row group until the end, so they should not be small
FIELDS_KEY = b"polyevent.fields"  # names the further columns that hold a field each


def to_table(documents: Iterable[Document], with_arguments: bool = False) -> pa.Table:
    documents = list(documents)
    fields = _json_cells([document.fields for document in documents], [document.id for document in documents])
    schema = WITH_ARGUMENTS if with_arguments else _schema(documents)
    return pa.table([*_columns(documents, schema), fields], schema=schema)


def from_table(table: pa.Table) -> list[Document]:
    """The documents in a table that `to_table` made. They are not checked again."""
    field_columns = orjson.loads((table.schema.metadata or {}).get(FIELDS_KEY, b"[]"))
    return [_document(row, field_columns) for row in table.select(DOCUMENTS.names + field_columns).to_pylist()]


def write_documents(documents: Iterable[Document], path: Path) -> None:
    write_table(to_table(documents), path)


def read_documents(path: Path) -> list[Document]:
    return from_table(read_table(path, DOCUMENTS))


def _schema(documents: list[Document]) -> pa.Schema:
    is_needed = any(t.arguments is not None or t.attributes for d in documents for t in d.triggers or ())
    return WITH_ARGUMENTS if is_needed else DOCUMENTS


def _columns(documents: list[Document], schema: pa.Schema) -> list[pa.Array]:
    """All but `fields`."""
    columns = (
        [document.id for document in documents],
        [document.lang for document in documents],
        [document.text for document in documents],
        [document.triggers and list(map(trigger_codec.encode, document.triggers)) for document in documents],
        [document.sentences and trees_json(document.sentences) for document in documents],
    )
    return [pa.array(column, kind) for column, kind in zip(columns, schema.types, strict=False)]


def _json_cells(fields: list[dict[str, Any]], ids: list[str]) -> pa.Array:
    return pa.array([dumps(each, key) if each else None for each, key in zip(fields, ids, strict=True)], pa.string())


def _document(row: dict[str, Any], field_columns: list[str]) -> Document:
    document = Document(row["id"], row["text"], row["lang"], fields=loads(row["fields"] or "{}"))
    document.fields.update((name, row[name]) for name in field_columns)
    if row["triggers"] is not None:
        document.triggers = tuple(map(trigger_codec.decode, row["triggers"]))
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
    is_native = set(DOCUMENTS.names) <= set(schema.names)
    header = [name for name in schema.names if name != "__index_level_0__"]  # pandas' row numbers
    first_rows = list(islice(rows, 1))
    numbered = enumerate(chain(first_rows, rows), 1)
    placed = ((f"{source.name} (row {number})", {name: row[name] for name in header}) for number, row in numbered)
    if first_rows and tagged_tokens.fits(first_rows[0], reading.options):
        yield from tagged_tokens.from_rows(placed, source, reading, tagged_tokens.class_names(schema.metadata))
        return
    if not is_native:
        yield from records(header, placed, source, reading)
        return
    columns = find_columns(header, reading.options, source.name)

    def record(place: str, row: dict[str, Any]) -> Record:
        row[TREES] = row.pop("sentences")
        row = _fields(row["fields"], place) | {name: cell for name, cell in row.items() if name != "fields"}
        if row[columns[0]] is None and not reading.options.feed:
            row[columns[0]] = ""
        return record_of(place, row, reading, columns)

    yield from source.convert_each(placed, record)


def _fields(cell: Any, place: str) -> dict[str, Any]:
    try:
        return loads((cell.decode() if isinstance(cell, bytes) else cell) or "{}") | {}
    except (ValueError, TypeError) as error:
        raise PolyeventError(f'{place}: "fields" is {shown(cell)}. Give a JSON object, or null.') from error


def _rows_at_once(metadata: pq.FileMetaData, name: str, size: int) -> int:
    """How many rows can be held together. With a dictionary, each row may be as large as its whole group is stored."""
    # Not from the column chunks: asking for a damaged one's metadata aborts the process.
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    sizes = [max(group.total_byte_size, group.num_rows, 1) for group in groups]
    check_unpacked(name, sum(sizes), size)
    return max(1, min(ROWS_AT_ONCE, max(MAX_RECORD, MAX_RATIO * size) // max(sizes, default=1)))


def _rows(source: Source) -> Iterator[Any]:
    """The schema, then each row."""
    with seekable(source) as stream:
        try:
            file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)  # or else whole row groups are held
            rows = _rows_at_once(file.metadata, source.name, stream.seek(0, 2))
            yield file.schema_arrow
            for batch in file.iter_batches(rows, use_threads=False):
                batch.validate(full=True)
                yield from batch.to_pylist()
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            reason = " ".join(str(error).split())
            raise PolyeventError(f"{source.name}: not a whole Parquet file ({reason}). Make it again.") from error


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    """As `write_documents`, but a field that every document has, with one plain type, is a column of its own."""
    kinds: dict[str, pa.DataType] | None = None
    reserved, base = frozenset(DOCUMENTS.names), DOCUMENTS
    with Spool() as spool:
        for batch in batches(documents):
            fields = [rename_reserved(document.fields, reserved) for document in batch]
            kinds = _shared_types(fields, dict.fromkeys(fields[0], pa.null()) if kinds is None else kinds)
            base = _schema(batch) if base is DOCUMENTS else base
            spool.add((_columns(batch, base), fields))
        kinds = kinds or {}
        schema = pa.schema([*base, *kinds.items()], DOCUMENTS.metadata | {FIELDS_KEY: orjson.dumps(list(kinds))})
        with pq.ParquetWriter(out, schema, compression="zstd") as writer:
            group: list[pa.Table] = []
            size = 0
            for columns, fields in spool:
                if columns[3].type != base.types[3]:  # from before the first argument
                    columns[3] = pa.array(columns[3].to_pylist(), base.types[3])
                rest = [
                    {key: value for key, value in each.items() if key not in kinds} if len(each) > len(kinds) else {}
                    for each in fields
                ]
                plain = [pa.array([each[key] for each in fields], kind) for key, kind in kinds.items()]
                group.append(pa.table([*columns, _json_cells(rest, columns[0].to_pylist()), *plain], schema=schema))
                size += group[-1].get_total_buffer_size()
                if size >= GROUP_BYTES:
                    writer.write_table(pa.concat_tables(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.concat_tables(group))


def _shared_types(fields: list[dict[str, Any]], kinds: dict[str, pa.DataType]) -> dict[str, pa.DataType]:
    """Those of `kinds` that these documents' fields bear out. A null type gives way to the first real one."""
    shared = {}
    for key, kind in kinds.items():
        values = [each[key] for each in fields if key in each]
        if len(values) < len(fields) or len(set(map(type, values)) - {type(None)}) > 1:
            continue
        with suppress(pa.ArrowException, OverflowError):
            found = pa.array(values).type
            is_plain = not pa.types.is_nested(found) or found == pa.list_(pa.string())
            if is_plain and len({kind, found} - {pa.null()}) < 2:
                shared[key] = kind if found == pa.null() else found
    return shared
