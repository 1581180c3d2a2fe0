"""MAVEN: a document per line. Its test file has `candidates` in place of `events`, and is not labelled."""

from itertools import accumulate

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.offsets import whole_number
from polyevent.corpora.records import Mark, Record, shown


def _record(place: str, item: Object) -> Record:
    sentences = [Tokens.within(sentence.get("sentence"), sentence["tokens"]) for sentence in item["content"]]
    text = "\n".join(sentence.text for sentence in sentences)
    starts = list(accumulate((len(sentence.text) + 1 for sentence in sentences), initial=0))

    def mark(mention: Object, kind: str) -> Mark:
        index = whole_number(mention["sent_id"])
        if index is None or index >= len(sentences):
            raise ValueError(f"it has no sentence {shown(mention['sent_id'])}")
        first, stop = mention["offset"]
        found = sentences[index].mark(first, stop, kind, mention.get("trigger_word"))
        return found._replace(start=found.start + starts[index], end=found.end + starts[index])

    events = item.get("events")
    marks = None if events is None else [mark(each, event["type"]) for event in events for each in event["mention"]]
    return Record(place, item["id"], text, marks, fields=scalar_fields(item, "id"), derived=True)


read = object_reader("MAVEN", _record)
