"""M2E2: an array of sentences, with `words` and `golden-event-mentions`."""

from collections.abc import Iterator

from polyevent.corpora.formats.json.objects import Object, convert_objects, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return convert_objects(source, "M2E2", _record, reading)


def _record(place: str, item: Object) -> Record:
    tokens = Tokens.joined(item["words"])  # `sentence` lacks the final stop
    marks = tokens.mentions(item["golden-event-mentions"])
    fields = scalar_fields(item, "sentence_id", "sentence")
    return Record(place, item.get("sentence_id"), tokens.text, marks, fields=fields, derived=True)
