"""DuEE: a text per line, with each trigger's words and first character in `event_list`."""

from collections.abc import Iterator

from polyevent.corpora.formats.json.objects import Object, convert_objects, scalar_fields
from polyevent.corpora.records import Mark, Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return convert_objects(source, "DuEE", _record, reading)


def _record(place: str, item: Object) -> Record:
    def mark(event: Object) -> Mark:
        start, words = event["trigger_start_index"], event["trigger"]
        return Mark(start, int(start) + len(words), words, event["event_type"])

    marks = [mark(event) for event in item["event_list"]] if "event_list" in item else None
    return Record(place, item.get("id"), item["text"], marks, fields=scalar_fields(item, "id", "text"))
