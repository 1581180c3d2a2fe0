"""Plain text: a file is one document."""

from collections.abc import Iterator

from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source

MAX_TEXT = 1 << 29  # characters: as UTF-8, they still fit one cell of a Parquet table


def read(source: Source, reading: Reading) -> Iterator[Record]:
    yield Record(source.name, reading.file_id(source), source.text(MAX_TEXT))
