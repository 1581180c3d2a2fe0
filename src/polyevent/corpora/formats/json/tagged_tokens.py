"""A list of tokens and a list of their tags: Hugging Face's `tokens` and `ner_tags`, and MINION's `labels`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from polyevent.corpora.formats.json.objects import Object, loads, read_objects
from polyevent.corpora.formats.layers import names_events
from polyevent.corpora.formats.tokens import TAG, Tokens, full_tag
from polyevent.corpora.native import find_columns, no_column, record_of
from polyevent.corpora.offsets import whole_number
from polyevent.corpora.records import Reading, ReadOptions, Record, find_name, fold_name, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

_TAG_KEY = re.compile(r"(?!(u?pos|xpos|chunk|dep)[a-z]*_)(.*_)?(tags?|labels?|ner|bio|iob2?)(_.*)?")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return from_rows(read_objects(source), source, reading, {})


def from_rows(
    rows: Iterable[tuple[str, Object]], source: Source, reading: Reading, names: Mapping[str, Sequence[str]]
) -> Iterator[Record]:
    return source.convert_each(rows, partial(_record, reading=reading, names=names))


def fits(row: Object, options: ReadOptions) -> bool:
    """Whether a record is tokens with tags, or tokens with no text."""
    key = _token_key(row, options)
    if key is None or ("triggers" in row and not _is_tag_list(row["triggers"])):
        return False
    tag_keys = [options.label_column] if options.label_column else _tag_keys(tuple(row))
    is_tagged = any(isinstance(row.get(name), list) and len(row[name]) == len(row[key]) for name in tag_keys)
    return is_tagged or _text_key(row, options) is None


def class_names(metadata: Mapping[bytes, bytes] | None) -> dict[str, list[str]]:
    """The names of each column's integer tags, as Hugging Face's `datasets` notes them in a Parquet file."""
    try:
        features = loads((metadata or {})[b"huggingface"].decode())["info"]["features"].items()
        # A list of classes is saved as [class] or as {"feature": class}.
        inner = {key: each[0] if isinstance(each, list) else each.get("feature", {}) for key, each in features}
        return {key: each["names"] for key, each in inner.items() if isinstance(each, dict) and "names" in each}
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}


def _record(place: str, row: Object, reading: Reading, names: Mapping[str, Sequence[str]]) -> Record:
    options = reading.options
    token_key = _token_key(row, options)
    if token_key is None:
        raise PolyeventError(
            f"{place}: not a record of tokens: {shown(list(row))} has no list of strings named "
            f"{shown(options.text_column or 'tokens')}. Name the right one with --text-column."
        )
    tokens = Tokens.within(row.get(_text_key(row, options) or ""), row[token_key])
    marks = None
    if options.labels:
        del row[token_key]
        if (tag_key := _tag_key(row, len(tokens.starts), options, place)) and (tags := row.pop(tag_key)) is not None:
            if not isinstance(tags, list) or len(tags) != len(tokens.starts):
                found = len(tags) if isinstance(tags, list) else shown(tags)
                raise PolyeventError(
                    f"{place}: it has {len(tokens.starts)} tokens and {found} labels. Give each token one tag."
                )
            if set(map(str, tags)) != {"-1"}:  # how Hugging Face marks a test set's hidden tags
                named = _named(tags, options.tag_names or names.get(tag_key), place)
                marks = tokens.tagged([tag if tag == "O" else full_tag(tag.strip()) for tag in named])
    text_key = _text_key(row, options)
    if text_key and (options.labels or row[text_key] == tokens.text):
        del row[text_key]
    _, id_key, lang_key = find_columns([options.text_column or "text", *row], options, place)
    id_key = "pageID" if "pageID" in row and not options.id_column else id_key
    record = record_of(place, row, reading, ("", id_key, lang_key))
    record.text, record.marks, record.derived = tokens.text, marks, True
    return record


def _token_key(row: Object, options: ReadOptions) -> str | None:
    for wanted in (fold_name(options.text_column or "tokens"), "tokens", "words"):
        for key, value in row.items():
            if isinstance(value, list) and fold_name(key) == wanted and {str}.issuperset(map(type, value)):
                return key
    return None


def _text_key(row: Object, options: ReadOptions) -> str | None:
    wanted = fold_name(options.text_column or "text")
    return next((key for key, value in row.items() if isinstance(value, str) and fold_name(key) == wanted), None)


@lru_cache(maxsize=64)
def _tag_keys(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if _TAG_KEY.fullmatch(fold_name(key))]


def _is_flat(values: list[Any]) -> bool:
    return {str, int}.issuperset(map(type, values))


def _is_tag_list(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(tag == "O" or TAG.fullmatch(str(tag)) for tag in value)


def _tag_key(row: Object, length: int, options: ReadOptions, place: str) -> str | None:
    if options.label_column:
        if found := find_name(row, [options.label_column]):
            return found
        raise no_column("label", options.label_column, list(row), place)
    keys = _tag_keys(tuple(row))
    keys = [key for key in keys if isinstance(row[key], list)] or keys
    if not keys:  # under another name
        lists = [key for key, value in row.items() if isinstance(value, list) and len(value) == length]
        keys = [key for key in lists if _is_tag_list(row[key]) or (names_events(key) and _is_flat(row[key]))]
    keys = list(filter(names_events, keys)) or keys
    if len(keys) > 1:
        raise PolyeventError(f"{place}: has tags in {shown(keys)}. Name the one with the events with --label-column.")
    return keys[0] if keys else None


def _named(tags: list[Any], names: Sequence[str] | str | None, place: str) -> list[str]:
    if {str}.issuperset(map(type, tags)) and not all(map(str.isdecimal, tags)):
        return tags
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    numbers = list(map(whole_number, tags))
    for tag, number in zip(tags, numbers, strict=True):
        if number is None or number >= len(names or ()):
            known = f"is not among the {len(names)} that have names" if names else "has no name"
            raise PolyeventError(
                f"{place}: the tag {shown(tag)} {known}. "
                "List the names of the tags from 0 up with --tag-names, such as O,B-Die,I-Die."
            )
    return [(names or ())[number or 0] for number in numbers]
