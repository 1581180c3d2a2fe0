"""doccano's JSON Lines exports of sequence labels.

An export does not quote its spans, nor say how they were counted: a browser counts an emoji as two characters and may
count a CRLF line end as one, while imported spans keep the offsets that they came with.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from polyevent.corpora.formats.json.objects import Object, convert_objects
from polyevent.corpora.formats.json.spans import span_mark, span_marks
from polyevent.corpora.native import find_columns, record_of
from polyevent.corpora.offsets import ASTRAL, Recount
from polyevent.corpora.records import Mark, Reading, ReadOptions, Record, no_annotator, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError
from polyevent.languages import UNSPACED

SPAN_KEYS = ("label", "labels", "entities", "annotations")
UNCONFIRMED = "labels of texts without any (--empty-is-negative reads them as having no events)"
_AMBIGUOUS = re.compile(f"\r\n|{ASTRAL}")


class Counting(NamedTuple):
    utf16: bool
    crlf_length: int


def read(source: Source, reading: Reading) -> Iterator[Record]:
    # An export holds a file for each annotator.
    wanted, names = reading.options.annotator, [each.stem for each in reading.sources]
    if wanted and wanted not in names:
        raise no_annotator(source, wanted, names)
    if wanted and source.stem != wanted:
        reading.skipped["files of other annotators"] += 1
        return
    first_seen = reading.survey(_first_places)
    file_misfits = cache(partial(_file_misfits, source, reading))
    for record in convert_objects(source, "doccano", partial(_record, reading), reading):
        if len(names) > 1 and not wanted and record.id is not None:
            file, place = first_seen.setdefault(str(record.id), (source.name, record.place))
            if file != source.name:
                raise PolyeventError(
                    f"{record.place}: the id {shown(record.id)} was already used at {place}. "
                    "If the files are by different annotators, choose one with --annotator."
                )
        if readings := _readings(record, reading.options):
            misfits = file_misfits() if source.rereadable else _misfits(record.text, readings)
            record.marks, record.derived = _best(record, readings, misfits), True
        yield record


def _first_places(reading: Reading) -> dict[str, tuple[str, str]]:
    """Each id's file and place, filled in as the files are read."""
    return {}


def is_span(span: Any) -> bool:
    return "start_offset" in span if isinstance(span, dict) else span_mark(span) is not None


def _record(reading: Reading, place: str, item: Object) -> Record:
    options = reading.options
    keys = [key for key in (*SPAN_KEYS, options.label_column) if key and isinstance(item.get(key), list)]
    layers = {key: item.pop(key) for key in dict.fromkeys(keys) if not all(type(each) is str for each in item[key])}
    for key in ("relations", "Comments", "triggers", *(key for key in keys if not item.get(key))):
        item.pop(key, None)
    if "text" not in item and "data" in item:
        item["text"] = item.pop("data")
    record = record_of(place, item, reading, find_columns(item, options, place))
    record.trim = True
    if not options.labels:
        return record
    if layers and (options.label_column not in keys if options.label_column else len(layers) > 1):
        raise PolyeventError(
            f"{place}: has spans in {shown(list(layers))}. Name the one with the events with --label-column."
        )
    spans = layers.get(options.label_column or next(iter(layers), ""), [])
    if spans or options.empty_is_negative:
        record.marks = span_marks(spans)
    else:
        reading.skipped[UNCONFIRMED] += 1
    return record


def _readings(record: Record, options: ReadOptions) -> dict[Counting, list[Mark]]:
    """The marks in code points, under each way of counting that the options leave open. Empty if none matters."""
    if not record.marks or not isinstance(record.text, str) or not _AMBIGUOUS.search(record.text):
        return {}
    utf16 = (False, True) if options.utf16 is None else (options.utf16,)
    crlf_lengths = (options.crlf_length,) if options.crlf_length else (2, 1)
    countings = [Counting(*pair) for pair in product(utf16, crlf_lengths)]
    return {counting: _recounted(record.text, record.marks, counting) for counting in countings}


def _recounted(text: str, marks: list[Mark], counting: Counting) -> list[Mark]:
    patterns = [ASTRAL] * counting.utf16 + ["\r\n"] * (counting.crlf_length == 1)
    if not patterns:
        return marks
    recount = Recount(text, "|".join(patterns), lambda match: 1 if match == "\r\n" else 2, strict=False)

    def code_point(offset: Any) -> Any:
        return recount.offset(offset) if type(offset) is int and offset >= 0 else offset

    return [mark._replace(start=code_point(mark.start), end=code_point(mark.end)) for mark in marks]


def _fits(text: str, mark: Mark) -> bool:
    """Whether a span lies within the text, starts and ends in a word, and cuts none that spaces set apart."""
    if not (type(mark.start) is type(mark.end) is int and 0 <= mark.start < mark.end <= len(text)):
        return False
    start, end = mark.start + text[mark.start].isspace(), mark.end - text[mark.end - 1].isspace()
    edges = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
    is_cut = any(len(edge) == 2 and edge.isalnum() and not UNSPACED.search(edge) for edge in edges)
    return start < end and text[start].isalnum() and text[end - 1].isalnum() and not is_cut


def _misfits(text: str, readings: dict[Counting, list[Mark]]) -> Counter[Counting]:
    return Counter(counting for counting, marks in readings.items() for mark in marks if not _fits(text, mark))


def _file_misfits(source: Source, reading: Reading) -> Counter[Counting]:
    misfits: Counter[Counting] = Counter()
    for record in convert_objects(source, "doccano", partial(_record, replace(reading, skipped=Counter())), reading):
        misfits.update(_misfits(record.text, _readings(record, reading.options)))
    return misfits


def _best(record: Record, readings: dict[Counting, list[Mark]], misfits: Counter[Counting]) -> list[Mark]:
    """The reading under which clearly the most spans fit their words."""
    best, *others = sorted(readings, key=misfits.__getitem__)
    if all(
        any(type(mark.end) is not int or mark.end > len(record.text) for mark in marks) for marks in readings.values()
    ):
        return readings[best]  # wrong under every count, as the check will say
    for other in others:
        if readings[other] != readings[best] and misfits[other] <= 2 * misfits[best]:
            one, two = next(pair for pair in zip(readings[best], readings[other], strict=True) if pair[0] != pair[1])
            words = " or ".join(shown(record.text[mark.start : mark.end]) for mark in (one, two))
            if best.crlf_length == other.crlf_length:
                cause = "an emoji counts as two UTF-16 units or as one character. Add --utf16 or --no-utf16"
            else:
                cause = "a CRLF line end counts as one character or two. Say which with --crlf-length"
            raise PolyeventError(f"{record.place}: a span covers {words}, depending on whether {cause}.")
    return readings[best]
