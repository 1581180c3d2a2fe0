"""A document as a plain record, as JSON Lines and Parquet hold it."""

import base64
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson

from polyevent.corpora.records import Mark, Reading, ReadOptions, Record, shown
from polyevent.document import Sentence, Token, Trigger
from polyevent.errors import PolyeventError

TREES = "dependency_trees"
RESERVED = ("id", "lang", "text", "triggers", TREES)
_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
_TRIGGER_KEYS = {"start", "end", "text", "type", "score", "fragments", "realis"}


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """A column's name without regard to case, spaces and hyphens."""
    return "_".join(name.lower().replace("-", " ").split())


def no_column(role: str, chosen: str | None, names: list[str], place: str) -> PolyeventError:
    return PolyeventError(
        f"{place}: no {shown(chosen or role)} among {shown(names)}. Name the right one with --{role}-column."
    )


def find_columns(names: Iterable[str], options: ReadOptions, place: str) -> tuple[str, str | None, str | None]:
    """The names of the text, id and language columns."""
    names = list(names)

    def find(role: str, chosen: str | None, *synonyms: str) -> str | None:
        for wanted in [chosen] if chosen else [role, *synonyms]:
            if wanted in names:
                return wanted
            if matches := [name for name in names if fold_name(name) == fold_name(wanted)]:
                return matches[0]
        if chosen or role == "text":
            raise no_column(role, chosen, names, place)
        return None

    text = find("text", options.text_column) or ""
    return text, find("id", options.id_column), find("lang", options.lang_column, "language")


def record_of(place: str, row: dict[str, Any], reading: Reading, columns: tuple[str, str | None, str | None]) -> Record:
    """Take a record's own parts out of `row`. What is left are its fields."""
    text, key, lang = map(row.get, columns)  # type: ignore[arg-type]
    for name in columns:
        if name:
            row.pop(name, None)
    is_field = not reading.options.labels and not isinstance(row.get("triggers"), list | None)
    triggers, trees = None if is_field else row.pop("triggers", None), row.pop(TREES, None)
    record = Record(place, key, text, None, lang, row)
    if trees is not None and isinstance(text, str):
        record.sentences = _sentences(trees, len(text), place)
    if triggers is not None and reading.options.labels:
        if type(triggers) is not list:
            raise PolyeventError(f'{place}: "triggers" is {shown(triggers)}. Give a list, or null if not labelled.')
        record.marks = [mark_of(item, reading) for item in triggers]
    return record


def mark_of(item: Any, reading: Reading) -> Mark:
    if type(item) is not dict:
        return Mark(0, 0, None, None, fault=f'a trigger is {shown(item)}. Give an object with "start", "end", "type".')
    if not _TRIGGER_KEYS.issuperset(item):
        item = {fold_name(key): value for key, value in item.items()}
        reading.skipped.update(f"values of {shown(key)} on a trigger" for key in item if key not in _TRIGGER_KEYS)
    get = item.get
    return Mark(get("start"), get("end"), get("text"), get("type"), get("score"), get("fragments"), get("realis"))


def _sentences(trees: Any, length: int, place: str) -> tuple[Sentence, ...]:
    def token(item: Any, count: int) -> Token:
        made = Token(**item)
        if not (
            type(made.start) is type(made.end) is type(made.head) is int
            and 0 <= made.start <= made.end <= length
            and 0 <= made.head <= count
            and all(isinstance(tag, str | None) for tag in (made.lemma, made.upos, made.deprel))
        ):
            raise TypeError(shown(item))
        return made

    try:
        return tuple(tuple(token(item, len(sentence)) for item in sentence) for sentence in trees)
    except TypeError as error:
        raise PolyeventError(f"{place}: {TREES} does not fit the text ({error}). Remove that field.") from error


def trigger_json(trigger: Trigger) -> dict[str, Any]:
    item: dict[str, Any] = {"start": trigger.start, "end": trigger.end, "text": trigger.text, "type": trigger.type}
    if trigger.score is not None:
        item["score"] = trigger.score
    if trigger.fragments:
        item["fragments"] = [list(span) for span in trigger.fragments]
    if trigger.realis is not None:
        item["realis"] = trigger.realis
    return item


def trees_json(sentences: tuple[Sentence, ...]) -> list[list[dict[str, Any]]]:
    return [[token._asdict() for token in sentence] for sentence in sentences]


def rename_reserved(fields: dict[str, Any], reserved: Iterable[str] = RESERVED) -> dict[str, Any]:
    """The fields, with `input_` before any name that an output needs for itself."""
    if fields.keys().isdisjoint(reserved):
        return fields
    renamed = {}
    for key, value in fields.items():
        name = key
        while name in reserved or (name != key and name in fields):
            name = f"input_{name}"
        renamed[name] = value
    return renamed


def _as_string(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def _with_big_integers(value: Any) -> Any:
    """With each integer as ready JSON, since orjson writes none beyond 64 bits."""
    if isinstance(value, dict):
        return {key: _with_big_integers(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_big_integers(item) for item in value]
    return orjson.Fragment(str(value)) if type(value) is int else value


def to_json(content: Any) -> bytes:
    """JSON. Values that it lacks, such as dates and decimals, become strings."""
    try:
        return orjson.dumps(content, _as_string, _OPTIONS)
    except orjson.JSONEncodeError as error:
        if "64-bit" not in str(error):
            raise
    try:
        return orjson.dumps(_with_big_integers(content), _as_string, _OPTIONS)
    except (RecursionError, ValueError) as error:
        raise orjson.JSONEncodeError(str(error)) from error


def dumps(content: Any, document_id: str) -> bytes:
    """JSON for a part of a document."""
    try:
        return to_json(content)
    except orjson.JSONEncodeError as error:
        raise PolyeventError(f"document {document_id!r}: cannot be written as JSON ({error}). Simplify it.") from error
