"""Plain text: a file is one document, or else each of its lines is."""

from collections.abc import Iterator

from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source

MAX_TEXT = 1 << 29  # characters: as UTF-8, they still fit one cell of a Parquet table


def read(source: Source, reading: Reading) -> Iterator[Record]:
    if not reading.options.lines:
        yield Record(source.name, reading.file_id(source), source.text(MAX_TEXT))
        return
    for number, line in source.lines():
        if line.strip():
            yield Record(f"{source.name}:{number}", f"{reading.file_id(source)}:{number}", line.rstrip("\r\n"))
