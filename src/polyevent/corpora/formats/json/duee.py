"""DuEE: a text per line, with each trigger's words and first character in `event_list`."""

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.records import Mark, Record


def _record(place: str, item: Object) -> Record:
    def mark(event: Object) -> Mark:
        start, words = event["trigger_start_index"], event["trigger"]
        return Mark(start, int(start) + len(words), words, event["event_type"])

    marks = [mark(event) for event in item["event_list"]] if "event_list" in item else None
    return Record(place, item.get("id"), item["text"], marks, fields=scalar_fields(item, "id", "text"))


read = object_reader("DuEE", _record)
