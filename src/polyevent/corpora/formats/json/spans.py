"""Labelled spans in JSON, under the keys that annotation tools and people give them."""

from functools import lru_cache
from typing import Any

from polyevent.corpora.formats.tokens import TAG
from polyevent.corpora.native import no_column
from polyevent.corpora.records import Mark, ReadOptions, Record, find_name, fold_name, shown
from polyevent.errors import PolyeventError

_STARTS = ("start", "start_offset", "begin", "start_char", "char_start", "startoffset")
_ENDS = ("end", "end_offset", "end_char", "char_end", "endoffset")
_TYPES = ("label", "labels", "event_type", "type", "entity_group")
_WORDS = ("text", "trigger", "trigger_word", "word")
_NESTED = frozenset((list, dict))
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
    if _NESTED.isdisjoint(map(type, record.fields.values())) and not _names_a_type(tuple(record.fields)):
        return  # the usual case, kept quick
    key = next((key for key, value in record.fields.items() if _holds_labels(value)), None)
    if key is None and not _is_label(record.fields, len(record.text) if isinstance(record.text, str) else 0):
        return
    value = record.fields[key] if key else record.fields
    if key and not any(mark.fault or mark.type is None for mark in span_marks(value)):
        remedy = f"If they are triggers, read them with --label-column {key}"
    else:
        remedy = 'Give triggers as "triggers": [{"start": 3, "end": 7, "type": "Die"}]'
    raise PolyeventError(
        f"{record.place}: {shown(key) if key else 'the record'} holds labels in an unknown layout: {shown(value)}. "
        f"{remedy}. To read the texts as not labelled, add --from {format_name}."
    )


@lru_cache(maxsize=256)
def _names_a_type(keys: tuple[str, ...]) -> bool:
    return any(fold_name(key) in (*_TYPES, "event") for key in keys)


def _is_label(item: dict[str, Any], length: float = float("inf")) -> bool:
    """Whether an object has a type, and either a trigger or offsets."""
    values = {fold_name(key): value for key, value in item.items() if value not in (None, "", [])}
    if not _names_a_type(tuple(values)):
        return False
    if any(key.startswith("trigger") for key in values) or not values.keys().isdisjoint(("span", "offset", "offsets")):
        return True
    mark = span_mark(item)
    return mark is not None and type(mark.start) is type(mark.end) is int and mark.end <= length


def _holds_labels(value: Any, depth: int = _DEPTH) -> bool:
    if not depth or not isinstance(value, list | dict):
        return False
    if isinstance(value, dict):
        return _is_label(value) or any(_holds_labels(inner, depth - 1) for inner in value.values())
    if span_mark(value) or ("O" in value and any(isinstance(tag, str) and TAG.fullmatch(tag) for tag in value)):
        return True
    return any(_holds_labels(inner, depth - 1) for inner in value)
