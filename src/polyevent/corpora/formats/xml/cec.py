"""The Chinese Emergency Corpus: inline `<Denoter>` elements, in XML that is indented even inside sentences."""

from collections.abc import Iterator

from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source

BLOCKS = ("title", "reporttime", "paragraph")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    tree = markup.parse(source, "body")
    text, marks = markup.inline(tree, "denoter", lambda denoter: denoter.get("type"), BLOCKS, _unindented)
    yield Record(source.name, reading.file_id(source), text, marks, derived=True, trim=True)


def _unindented(text: str) -> str:
    return "".join(line.strip() for line in text.split("\n"))
