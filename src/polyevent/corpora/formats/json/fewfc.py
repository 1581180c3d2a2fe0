"""FewFC: a text per line. An event's trigger is its mention with the role `trigger`, and the rest are arguments."""

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.records import Mark, Record, argument_marks


def _argument(mention: Object) -> Mark:
    start, end = mention["span"]
    return Mark(start, end, mention["word"], mention["role"])


def _record(place: str, item: Object) -> Record:
    def marks_of(event: Object) -> list[Mark]:
        triggers = [(each["span"], each["word"]) for each in event["mentions"] if each["role"] == "trigger"]
        missing = Mark.bad("an event has no mention with the role trigger. Add one.")
        arguments = argument_marks([each for each in event["mentions"] if each["role"] != "trigger"], _argument)
        marks = [Mark(start, end, word, event["type"]) for (start, end), word in triggers] or [missing]
        return [mark._replace(arguments=arguments) for mark in marks]

    marks = [mark for event in item["events"] for mark in marks_of(event)] if "events" in item else None
    return Record(place, item.get("id"), item["content"], marks, fields=scalar_fields(item, "id", "content"))


read = object_reader("FewFC", _record)
