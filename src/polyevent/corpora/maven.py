"""MAVEN: a document per line. Its test file has `candidates` in place of `events`, and is not labelled."""

from collections.abc import Iterator
from itertools import accumulate

from polyevent.corpora.json_records import Object, scalars, shaped
from polyevent.corpora.records import Mark, Reading, Record
from polyevent.corpora.sources import Source
from polyevent.corpora.tokens import Tokens


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return shaped(source, "MAVEN", _record)


def _record(place: str, item: Object) -> Record:
    sentences = [Tokens.within(sentence.get("sentence"), sentence["tokens"]) for sentence in item["content"]]
    tokens = Tokens.stacked(sentences)
    firsts = dict(enumerate(accumulate((len(sentence.starts) for sentence in sentences[:-1]), initial=0)))

    def mark(mention: Object, kind: str) -> Mark:
        start, stop = mention["offset"]
        if mention["sent_id"] not in firsts:
            raise ValueError(f"it has no sentence {mention['sent_id']}")
        first = firsts[mention["sent_id"]]
        return tokens.mark(first + start, first + stop, kind, mention.get("trigger_word"))

    events = item.get("events")
    marks = None if events is None else [mark(each, event["type"]) for event in events for each in event["mention"]]
    return Record(place, item["id"], tokens.text, marks, fields=scalars(item, "id"), derived=True)
