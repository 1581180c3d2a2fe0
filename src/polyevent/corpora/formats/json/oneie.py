"""OneIE and TextEE: a sentence or window per line. Its `doc_id` stays among its fields."""

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.records import Record


def _record(place: str, item: Object) -> Record:
    tokens = Tokens.within(item.get("sentence", item.get("text")), item["tokens"])
    key = item.get("wnd_id", item.get("sent_id", item.get("doc_id")))
    fields = scalar_fields(item, "wnd_id", "sent_id", "sentence", "text", "lang")
    marks = tokens.mentions(item.get("event_mentions"), item.get("entity_mentions"))
    return Record(place, key, tokens.text, marks, item.get("lang"), fields, derived=True)


read = object_reader("OneIE or TextEE", _record)
