"""WikiEvents: a document per line, with triggers as ranges of its tokens."""

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.records import Record


def _record(place: str, item: Object) -> Record:
    # The record's own `text` runs its paragraphs together, and its character offsets do not fit that text.
    lines = "\n".join(sentence for _, sentence in item["sentences"])
    tokens = Tokens.within(lines, item["tokens"])
    marks = tokens.mentions(item.get("event_mentions"), item.get("entity_mentions"))
    return Record(place, item["doc_id"], tokens.text, marks, fields=scalar_fields(item, "doc_id", "text"), derived=True)


read = object_reader("WikiEvents", _record)
