"""DuEE: a text per line, with each trigger's words and first character in `event_list`."""

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.records import Mark, Record, argument_marks


def _record(place: str, item: Object) -> Record:
    def span(entry: Object, key: str, label: str) -> Mark:
        start, words = entry[f"{key}_start_index"], entry[key]
        return Mark(start, int(start) + len(words), words, entry[label])

    def mark(event: Object) -> Mark:
        arguments = argument_marks(event.get("arguments"), lambda each: span(each, "argument", "role"))
        return span(event, "trigger", "event_type")._replace(arguments=arguments)

    marks = [mark(event) for event in item["event_list"]] if "event_list" in item else None
    return Record(place, item.get("id"), item["text"], marks, fields=scalar_fields(item, "id", "text"))


read = object_reader("DuEE", _record)
