"""Plain text: a file is one document."""

from collections.abc import Iterator

from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    yield Record(source.name, reading.file_id(source), source.text())
