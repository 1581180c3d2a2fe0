"""Native JSON Lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any

from polyevent.corpora.json_records import objects
from polyevent.corpora.native import TREES, dumps, find_columns, fold, free_names, record_of, trees_json, trigger_json
from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source
from polyevent.document import Document


def read(source: Source, reading: Reading) -> Iterator[Record]:
    keys: list[str] | None = None
    for place, row in objects(source):
        if list(row) != keys:
            keys = list(row)
            columns = find_columns(keys, reading.options, place)
            labels = "triggers" if "triggers" in row else next((k for k in keys if fold(k) == "triggers"), None)
        if labels not in (None, "triggers"):
            row["triggers"] = row.pop(labels)
        yield record_of(place, row, reading, columns)


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    for document in documents:
        row: dict[str, Any] = {"id": document.id, "lang": document.lang, "text": document.text}
        if document.triggers is not None:
            row["triggers"] = [trigger_json(trigger) for trigger in document.triggers]
        if document.sentences is not None:
            row[TREES] = trees_json(document.sentences)
        out.write(dumps(row | free_names(document.fields), document.id) + b"\n")
