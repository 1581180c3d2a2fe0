"""Telling a corpus's format from its file names and first records."""

from contextlib import closing
from itertools import islice

from polyevent.corpora.formats import FORMATS, by_suffix
from polyevent.corpora.json_records import objects
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError


def recognise(name: object, sources: list[Source]) -> str:
    found = by_suffix(sources[0].file_name) if sources else None
    if found is None:
        raise PolyeventError(f"{name}: cannot tell the format. Name it with --from: {', '.join(FORMATS)}.")
    if found == "jsonl":
        with closing(objects(sources[0])) as items:  # type: ignore[type-var]
            if any("tokens" in item and "labels" in item for _, item in islice(items, 1)):
                return "minion"
    return found
