"""A document as a plain record, as JSON Lines and Parquet hold it."""

import base64
from collections.abc import Iterable
from typing import Any

import orjson

from polyevent.corpora import trigger_codec
from polyevent.corpora.records import Reading, ReadOptions, Record, find_name, shown
from polyevent.document import Sentence, Token
from polyevent.errors import PolyeventError

TREES = "dependency_trees"
RESERVED = ("id", "lang", "text", "triggers", TREES)
_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


def no_column(role: str, chosen: str | None, names: list[str], place: str) -> PolyeventError:
    return PolyeventError(
        f"{place}: no {shown(chosen or role)} among {shown(names)}. Name the right one with --{role}-column."
    )


def find_columns(names: Iterable[str], options: ReadOptions, place: str) -> tuple[str, str | None, str | None]:
    """The names of the text, id and language columns."""
    names = list(names)

    def find(role: str, chosen: str | None, *synonyms: str) -> str | None:
        if found := find_name(names, [chosen] if chosen else [role, *synonyms]):
            return found
        if chosen or role == "text":
            raise no_column(role, chosen, names, place)
        return None

    text = find("text", options.text_column) or ""
    return text, find("id", options.id_column), find("lang", options.lang_column, "language")


def record_of(place: str, row: dict[str, Any], reading: Reading, columns: tuple[str | None, ...]) -> Record:
    """Take the text, id, language, triggers and trees out of `row`. What is left are its fields."""
    text, key, lang = map(row.get, columns)  # type: ignore[arg-type]
    if not (reading.options.labels or reading.options.feed or isinstance(lang, str | None)):  # it stays a field
        lang, columns = None, (*columns[:2], None)
    trees = row.pop(TREES, None)
    sentences = _sentences(trees, len(text), place) if trees is not None and isinstance(text, str) else None
    if reading.options.labels and not isinstance(row.get("triggers"), list | None):
        raise PolyeventError(f'{place}: "triggers" is {shown(row["triggers"])}. Give a list, or null if not labelled.')
    for name in filter(None, columns):
        row.pop(name, None)
    record = Record(place, key, text, None, lang, row, sentences)
    if "triggers" in row and isinstance(row["triggers"], list | None):  # any other value is a field
        triggers = row.pop("triggers")
        if triggers is not None and reading.options.labels:
            record.marks = [trigger_codec.parse(item, reading.skipped) for item in triggers]
    return record


def join_leading_columns(record: Record, options: ReadOptions) -> Iterable[str]:
    """Put them before the text, and give the names of those that the record has. They also stay among the fields."""
    keys = {name: key for name in options.leading_columns if (key := find_name(record.fields, [name]))}
    parts = [*(record.fields[key] for key in keys.values()), record.text]
    record.text = "\n\n".join(str(part) for part in parts if part not in (None, ""))
    return keys.keys()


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
