"""Parquet tables with a declared schema and a format version."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output, wrap_read_errors

FORMAT_VERSION = 1
KIND_KEY = b"polyevent.table"
VERSION_KEY = b"polyevent.format"


def declare(kind: str, columns: Iterable[tuple[str, pa.DataType]]) -> pa.Schema:
    return pa.schema(list(columns), metadata={KIND_KEY: kind, VERSION_KEY: str(FORMAT_VERSION)})


def kind_of(schema: pa.Schema, name: object) -> str | None:
    """The kind of a Polyevent table, or None for anyone else's. A newer format is refused."""
    metadata = schema.metadata or {}
    if KIND_KEY not in metadata:
        return None
    version = metadata.get(VERSION_KEY, b"").decode(errors="replace")
    if not version.isdecimal() or int(version) > FORMAT_VERSION:
        raise PolyeventError(f"{name}: table format {version!r} is newer than {FORMAT_VERSION}. Upgrade polyevent.")
    return str(metadata[KIND_KEY].decode(errors="replace"))


def write_table(table: pa.Table, path: Path) -> None:
    with atomic_output(path) as scratch:
        pq.write_table(table, scratch, compression="zstd")


def table_in(stream: IO[bytes], columns: list[str] | None = None) -> pa.Table:
    """Read on this thread. Arrow's threads let go of Python's bytes late, which aborts a process that is exiting."""
    return pq.ParquetFile(stream, pre_buffer=False).read(columns, use_threads=False)


def read_table(path: Path, schema: pa.Schema) -> pa.Table:
    """Read a table that must be of the kind that `schema` declares."""
    try:
        with wrap_read_errors(path), path.open("rb") as stream:
            table = table_in(stream)
    except (pa.ArrowException, OSError) as error:
        raise PolyeventError(f"{path}: not a whole Parquet file ({error}). Make it again.") from error
    found, expected = kind_of(table.schema, path), kind_of(schema, path)
    if found != expected:
        raise PolyeventError(f"{path}: holds a table of kind {found!r}, not {expected!r}. Check the path.")
    return table
