"""FewFC: a text per line. An event's trigger is its mention with the role `trigger`."""

from collections.abc import Iterator

from polyevent.corpora.formats.json.objects import Object, convert_objects, scalar_fields
from polyevent.corpora.records import Mark, Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return convert_objects(source, "FewFC", _record, reading)


def _record(place: str, item: Object) -> Record:
    def marks_of(event: Object) -> list[Mark]:
        triggers = [(each["span"], each["word"]) for each in event["mentions"] if each["role"] == "trigger"]
        missing = Mark(0, 0, None, None, fault="an event has no mention with the role trigger. Add one.")
        return [Mark(start, end, word, event["type"]) for (start, end), word in triggers] or [missing]

    marks = [mark for event in item["events"] for mark in marks_of(event)] if "events" in item else None
    return Record(place, item.get("id"), item["content"], marks, fields=scalar_fields(item, "id", "content"))
