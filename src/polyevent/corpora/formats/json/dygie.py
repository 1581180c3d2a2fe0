"""DyGIE++: a document per line. Token positions count through the document, with the end included."""

from typing import Any

from polyevent.corpora.formats.json.objects import Object, object_reader, scalar_fields
from polyevent.corpora.formats.tokens import Tokens
from polyevent.corpora.records import Mark, Record, argument_marks


def _record(place: str, item: Object) -> Record:
    tokens = Tokens.stacked([Tokens.joined(sentence) for sentence in item["sentences"]])

    def argument(entry: Any) -> Mark:
        return tokens.mark(entry[0], entry[1] + 1, entry[2], noun="argument")

    marks = None
    if item.get("events") is not None:
        # An event starts with [token, type], or with [first, last, type] where triggers may be longer.
        marks = [
            tokens.mark(trigger[0], trigger[-2] + 1, trigger[-1])._replace(arguments=argument_marks(rest, argument))
            for sentence in item["events"]
            for trigger, *rest in sentence
        ]
    return Record(place, item["doc_key"], tokens.text, marks, fields=scalar_fields(item, "doc_key"), derived=True)


read = object_reader("DyGIE++", _record)
