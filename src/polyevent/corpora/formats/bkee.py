"""BKEE: brat files whose Vietnamese words have their syllables joined with `_`, which is read as a space."""

from collections.abc import Iterator

from polyevent.corpora.formats import brat
from polyevent.corpora.records import Mark, Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    for record in brat.read(source, reading):
        record.text = record.text.replace("_", " ")
        if record.marks:
            record.marks = list(map(_spaced, record.marks))
        yield record


def _spaced(mark: Mark) -> Mark:
    arguments = mark.arguments and list(map(_spaced, mark.arguments))
    return mark._replace(text=mark.text and mark.text.replace("_", " "), arguments=arguments)
