"""doccano's JSON Lines exports of sequence labels."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from polyevent.corpora.json_records import Object, shaped
from polyevent.corpora.native import find_columns, record_of
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

SPAN_KEYS = ("label", "labels", "entities", "annotations")
UNCONFIRMED = "labels of texts without any (--empty-is-negative reads them as having no events)"


def read(source: Source, reading: Reading) -> Iterator[Record]:
    # An export holds a file for each annotator.
    wanted, names = reading.options.annotator, [each.stem for each in reading.sources]
    if wanted and wanted not in names:
        raise PolyeventError(f"{source.name}: no file is by annotator {shown(wanted)}. Choose from {shown(names)}.")
    if wanted and source.stem != wanted:
        reading.skipped["files of other annotators"] += 1
        return
    first_seen = reading.survey(_first_places)
    for record in shaped(source, "doccano", partial(_record, reading)):
        file, place = first_seen.setdefault(str(record.id), (source.name, record.place))
        if record.id is not None and file != source.name:
            raise PolyeventError(
                f"{record.place}: the id {shown(record.id)} was already used at {place}. "
                "If the files are by different annotators, choose one with --annotator."
            )
        yield record


def _first_places(reading: Reading) -> dict[str, tuple[str, str]]:
    """Each id's file and place, filled in as the files are read."""
    return {}


def is_span(span: Any) -> bool:
    if isinstance(span, dict):
        return "start_offset" in span
    return isinstance(span, list) and len(span) in (3, 4) and type(span[0]) is int and isinstance(span[2], str)


def _record(reading: Reading, place: str, item: Object) -> Record:
    spans = [span for key in SPAN_KEYS if isinstance(item.get(key), list) for span in item.pop(key)]
    for key in ("relations", "Comments", "triggers"):
        item.pop(key, None)
    if "text" not in item and "data" in item:
        item["text"] = item.pop("data")
    record = record_of(place, item, reading, find_columns(item, reading.options, place))
    record.trim = True
    if spans or reading.options.empty_is_negative:
        record.marks = [_mark(span) for span in spans]
    elif reading.options.labels:
        reading.skipped[UNCONFIRMED] += 1
    return record


def _mark(span: Any) -> Mark:
    if isinstance(span, dict):
        return Mark(span["start_offset"], span["end_offset"], None, span["label"])
    if not isinstance(span, list):
        raise TypeError(f"the label {shown(span)} is not a span")
    return Mark(span[0], span[1], None, span[2])
