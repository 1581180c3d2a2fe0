"""MINION: a passage per line, with `tokens` and their `labels`, such as `B_Life:Die`."""

from collections.abc import Iterator

from polyevent.corpora.json_records import Object, shaped
from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source
from polyevent.corpora.tokens import Tokens


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return shaped(source, "MINION", _record)


def _record(place: str, item: Object) -> Record:
    tokens, tags = Tokens.within(item.pop("text", None), item.pop("tokens")), item.pop("labels", None)
    marks = None
    if tags is not None:
        if not isinstance(tags, list) or len(tags) != len(tokens.starts):
            raise ValueError(f"it has {len(tokens.starts)} tokens and {len(tags)} labels")
        marks = tokens.tagged(tags)
    key = item.pop("pageID" if "pageID" in item else "id", None)
    return Record(place, key, tokens.text, marks, item.pop("lang", None), item, derived=True)
