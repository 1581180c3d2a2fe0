"""WikiEvents: a document per line, with triggers as ranges of its tokens."""

from collections.abc import Iterator

from polyevent.corpora.formats.json.objects import Object, convert_objects, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return convert_objects(source, "WikiEvents", _record, reading)


def _record(place: str, item: Object) -> Record:
    # The record's own `text` runs its paragraphs together, and its character offsets do not fit that text.
    lines = "\n".join(sentence for _, sentence in item["sentences"])
    tokens = Tokens.within(lines, item["tokens"])
    marks = tokens.mentions(item.get("event_mentions"))
    return Record(place, item["doc_id"], tokens.text, marks, fields=scalar_fields(item, "doc_id", "text"), derived=True)
