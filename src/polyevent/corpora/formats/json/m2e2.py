"""M2E2: an array of sentences, with `words` and `golden-event-mentions`."""

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.records import Record


def _record(place: str, item: Object) -> Record:
    tokens = Tokens.joined(item["words"])  # `sentence` lacks the final stop
    marks = tokens.mentions(item["golden-event-mentions"])
    fields = scalar_fields(item, "sentence_id", "sentence")
    return Record(place, item.get("sentence_id"), tokens.text, marks, fields=fields, derived=True)


read = object_reader("M2E2", _record)
