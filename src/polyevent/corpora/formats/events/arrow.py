"""The table of events in Arrow, for Parquet and for data frames."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from polyevent.corpora.formats.events.rows import ZONED_TIME, EventTable
from polyevent.corpora.formats.tabular.parquet import GROUP_BYTES


def _schema(table: EventTable) -> pa.Schema:
    zoned = pa.timestamp("us", "UTC")
    return pa.schema([(name, zoned if kind == ZONED_TIME else kind) for name, kind in table.columns.items()])


def row_groups(table: EventTable) -> Iterator[pa.Table]:
    """At least one."""
    schema, group, size = _schema(table), list[pa.RecordBatch](), 0
    for rows in table.batches():
        if size >= GROUP_BYTES:
            yield pa.Table.from_batches(group)
            group, size = [], 0
        group.append(pa.record_batch(list(map(pa.array, zip(*rows, strict=True), schema.types)), schema=schema))
        size += group[-1].nbytes
    yield pa.Table.from_batches(group, schema)


def write_parquet(table: EventTable, out: IO[bytes]) -> None:
    with pq.ParquetWriter(out, _schema(table), compression="zstd") as writer:
        for group in row_groups(table):
            writer.write_table(group)
