"""Labelled spans in JSON, under the keys that annotation tools and people give them."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Any

from polyevent.corpora.formats.tokens import TAG
from polyevent.corpora.native import no_column
from polyevent.corpora.offsets import is_whole_words, occurrences
from polyevent.corpora.records import Mark, ReadOptions, Record, find_name, fold_name, shown
from polyevent.errors import PolyeventError

_STARTS = ("start", "start_offset", "begin", "start_char", "char_start", "startoffset")
_ENDS = ("end", "end_offset", "end_char", "char_end", "endoffset")
_TYPES = ("label", "labels", "event_type", "type", "entity_group")
_WORDS = ("text", "trigger", "trigger_word", "word")
_NESTED = frozenset((list, dict))
_TAG_STRING = re.compile(r"(?=.*\bO\b)\W*+(?:(?:O|[BIES]-[\w:.-]++)(?:\W++|$))++")  # O O B-Die, with any separator
_LABELS_KEY = re.compile("[eé]v[eéè]n|ereignis|trigger|span|label|ann?ota", re.IGNORECASE)
_LONGEST = 40  # characters in what may be a trigger
_DEPTH = 4  # how far into a field to look for labels


def span_mark(span: Any) -> Mark | None:
    """From `[start, end, type]`, or an object with those. None for anything else."""
    if isinstance(span, list):
        is_span = len(span) in (3, 4) and type(span[0]) is type(span[1]) is int and isinstance(span[2], str)
        return Mark(span[0], span[1], None, span[2]) if is_span else None
    if not isinstance(span, dict):
        return None
    folded = {fold_name(key): value for key, value in span.items()}
    start, end, kind, words = (
        next((folded[key] for key in keys if folded.get(key) is not None), None)
        for keys in (_STARTS, _ENDS, _TYPES, _WORDS)
    )
    if start is None or end is None:
        return None
    return Mark(start, end, words, kind[0] if isinstance(kind, list) and len(kind) == 1 else kind)


def span_marks(spans: Any) -> list[Mark]:
    fault = 'the label {} is not a span. Give an object with "start", "end" and "type".'
    return [
        span_mark(span) or Mark.bad(fault.format(shown(span)))
        for span in (spans if isinstance(spans, list) else [spans])
    ]


def read_chosen_spans(record: Record, options: ReadOptions) -> None:
    """Take the record's labels from the field that the user named."""
    key = find_name(record.fields, [options.label_column or ""])
    if key is not None and (spans := record.fields.pop(key)) is not None:
        record.marks = span_marks(spans)
    elif key is None and record.marks is None and any(map(_holds_labels, record.fields.values())):
        raise no_column("label", options.label_column, list(record.fields), record.place)


def refuse_unread_labels(record: Record, format_name: str) -> None:
    """For a record that would be read as not labelled."""
    if _NESTED.isdisjoint(map(type, record.fields.values())) and not _may_name_labels(tuple(record.fields)):
        return  # the usual case, kept quick
    text = record.text if isinstance(record.text, str) else ""
    key = next((key for key, value in record.fields.items() if _holds_labels(value)), None)
    if key is None and not _is_label(record.fields, len(text)):
        likely = filter(_LABELS_KEY.match, record.fields)  # elsewhere, two counts may fit a word by chance
        key = next((key for key in likely if _points_into(text, record.fields[key], _by_words(key))), None)
        if key is None:
            return
    value = record.fields[key] if key else record.fields
    if key and not record.derived and not any(mark.fault or mark.type is None for mark in span_marks(value)):
        remedy = f"If they are triggers, read them with --label-column {key}"
    else:
        remedy = 'Give triggers as "triggers": [{"start": 3, "end": 7, "type": "Die"}]'
    raise PolyeventError(
        f"{record.place}: {shown(key) if key else 'the record'} holds labels in an unknown layout: {shown(value)}. "
        f"{remedy}. To read the texts as not labelled, add --from {format_name}."
    )


@lru_cache(maxsize=256)
def _may_name_labels(keys: tuple[str, ...]) -> bool:
    return any(fold_name(key) in (*_TYPES, "event", "events", "trigger", "tags", "ner_tags") for key in keys)


def _is_label(item: dict[str, Any], length: float = float("inf")) -> bool:
    """Whether an object has a type, and either a trigger or offsets."""
    values = {fold_name(key): value for key, value in item.items() if value not in (None, "", [])}
    if values.keys().isdisjoint((*_TYPES, "event")):
        return False
    if any(key.startswith("trigger") or key in ("span", "offset", "offsets", "points") for key in values):
        return True
    mark = span_mark(item)
    return mark is not None and type(mark.start) is type(mark.end) is int and mark.end <= length


def _by_words(key: str) -> bool:
    return fold_name(key) in ("events", "trigger")


def _points_into(text: str, value: Any, by_words: bool, depth: int = _DEPTH) -> bool:
    """Whether a value has the offsets of a few whole words of the text, under any keys, or else quotes such words."""
    if isinstance(value, str):
        return by_words and 0 < len(value.strip()) < _LONGEST and value != text and bool(occurrences(text, value))
    if not depth or not isinstance(value, list | dict):
        return False
    items = list(value.values() if isinstance(value, dict) else value)[:8]
    is_span = depth < _DEPTH and any(
        0 <= start < end - 1 < start + _LONGEST and is_whole_words(text, [(start, end)])
        for start, end in pairwise(items)
        if type(start) is type(end) is int
    )
    return is_span or any(_points_into(text, item, by_words, depth - 1) for item in items)


def _holds_labels(value: Any, depth: int = _DEPTH) -> bool:
    if isinstance(value, str) and depth == _DEPTH:
        return "B-" in value and bool(_TAG_STRING.fullmatch(value))
    if not depth or not isinstance(value, list | dict):
        return False
    if isinstance(value, dict):
        return _is_label(value) or any(_holds_labels(inner, depth - 1) for inner in value.values())
    if span_mark(value) or ("O" in value and any(isinstance(tag, str) and TAG.fullmatch(tag) for tag in value)):
        return True
    return any(_holds_labels(inner, depth - 1) for inner in value)
