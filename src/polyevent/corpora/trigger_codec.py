"""A trigger's fields, as every format stores them: as an object (JSON, Parquet) or as the cells of a table's row.

Writers call `encode` or `encode_cells`. Readers make a `Mark`, which `checking` turns into a `Trigger`.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import orjson

from polyevent.corpora.offsets import finite_number
from polyevent.corpora.records import Mark, argument_marks, fold_name, shown
from polyevent.document import Argument, Span, Trigger

if TYPE_CHECKING:
    import pyarrow as pa

KEYS = frozenset(Trigger.__slots__)
COLUMNS = ("start", "end", "trigger", "type", "score")
TEXT_COLUMNS = ("trigger", "type", "realis")  # read as they are: "NA" may be a word
# A table has these only when some row needs them. The last two hold JSON.
OPTIONAL_COLUMNS = ("fragments", "realis", "trigger_arguments", "trigger_attributes")


def arrow_type(with_arguments: bool = False) -> "pa.StructType":
    """A table has fields for arguments and attributes only when some trigger needs them."""
    import pyarrow as pa

    words = [("start", pa.int32()), ("end", pa.int32()), ("text", pa.string())]
    optional = [("score", pa.float64()), ("fragments", pa.list_(pa.list_(pa.int32())))]
    fields = [*words, ("type", pa.string()), *optional, ("realis", pa.string())]
    if with_arguments:
        argument = pa.struct([*words, ("role", pa.string()), *optional])
        fields += [("arguments", pa.list_(argument)), ("attributes", pa.map_(pa.string(), pa.string()))]
    return pa.struct(fields)


def encode(trigger: Trigger) -> dict[str, Any]:
    """Without the fields that are not set."""
    item: dict[str, Any] = {"start": trigger.start, "end": trigger.end, "text": trigger.text, "type": trigger.type}
    if trigger.score is not None:
        item["score"] = trigger.score
    if trigger.fragments:
        item["fragments"] = [list(span) for span in trigger.fragments]
    if trigger.realis is not None:
        item["realis"] = trigger.realis
    if trigger.arguments is not None:
        item["arguments"] = list(map(_encode_argument, trigger.arguments))
    if trigger.attributes:
        item["attributes"] = dict(trigger.attributes)
    return item


def _encode_argument(argument: Argument) -> dict[str, Any]:
    item: dict[str, Any] = {"start": argument.start, "end": argument.end, "text": argument.text, "role": argument.role}
    if argument.score is not None:
        item["score"] = float(argument.score)
    if argument.fragments:
        item["fragments"] = [list(span) for span in argument.fragments]
    return item


def decode(item: Mapping[str, Any]) -> Trigger:
    """The inverse of `encode`, for triggers that Polyevent stored. They are not checked against their text."""
    arguments, attributes = item.get("arguments"), item.get("attributes")
    if arguments is not None:
        arguments = tuple([Argument(*_decode_span(each, "role")) for each in arguments])
    return Trigger(*_decode_span(item, "type"), item.get("realis"), arguments, dict(attributes) if attributes else None)


def _decode_span(item: Mapping[str, Any], label: str) -> tuple[int, int, str, str, float | None, tuple[Span, ...]]:
    fragments = tuple([(int(start), int(end)) for start, end in item.get("fragments") or ()])
    return int(item["start"]), int(item["end"]), str(item["text"]), str(item[label]), item.get("score"), fragments


def parse(item: Any, skipped: Counter[str]) -> Mark:
    """From an object in anyone's file. Keys that are no field of a trigger are counted in `skipped`."""
    if type(item) is not dict:
        return Mark.bad(f'a trigger is {shown(item)}. Give an object with "start", "end", "type".')
    if not KEYS.issuperset(item):
        item = {fold_name(key): value for key, value in item.items()}
        skipped.update(f"values of {shown(key)} on a trigger" for key in item if key not in KEYS)
    get = item.get
    mark = Mark(get("start"), get("end"), get("text"), get("type"), get("score"), get("fragments"), get("realis"))
    if "arguments" in item or "attributes" in item:
        return mark._replace(arguments=_parse_arguments(get("arguments"), skipped), attributes=get("attributes"))
    return mark


def _parse_arguments(items: Any, skipped: Counter[str]) -> list[Mark] | None:
    def mark(item: Any) -> Mark:
        item = {fold_name(key): value for key, value in item.items()}
        skipped.update(f"values of {shown(key)} on an argument" for key in item if key not in Argument.__slots__)
        return Mark(*map(item.get, Argument.__slots__))

    return argument_marks(items, mark)


def encode_cells(trigger: Trigger, quote: Callable[[str], str]) -> tuple[tuple[str, ...], dict[str, str]]:
    """The cells under `COLUMNS`, and the filled cells of `OPTIONAL_COLUMNS` by name. `quote` escapes free text."""
    score = "" if trigger.score is None else str(trigger.score)
    optional = {}
    if trigger.fragments:
        optional["fragments"] = ";".join(f"{start}-{end}" for start, end in trigger.fragments)
    if trigger.realis:
        optional["realis"] = quote(trigger.realis)
    if trigger.arguments is not None:
        optional["trigger_arguments"] = quote(orjson.dumps(list(map(_encode_argument, trigger.arguments))).decode())
    if trigger.attributes:
        optional["trigger_attributes"] = quote(orjson.dumps(dict(trigger.attributes)).decode())
    return (str(trigger.start), str(trigger.end), quote(trigger.text), quote(trigger.type), score), optional


def parse_cells(cells: Mapping[str, Any], place: str, skipped: Counter[str]) -> Mark:
    """From a row's cells by column, less its empty numbers. A value that cannot be read is kept, to be reported."""
    get = cells.get
    start, end, quoted, score = get("start", ""), get("end", ""), get("trigger"), get("score")
    return Mark(
        int(start) if start.isdecimal() and len(start) < 10 else start,
        int(end) if end.isdecimal() and len(end) < 10 else end,
        None if quoted == "" else quoted,
        get("type"),
        score and (finite_number(score) or score),
        [pair.split("-") for pair in cells["fragments"].split(";")] if "fragments" in cells else (),
        get("realis") or None,
        place,
        None,
        _parse_arguments(_json(cells["trigger_arguments"]), skipped) if "trigger_arguments" in cells else None,
        _json(cells["trigger_attributes"]) if "trigger_attributes" in cells else None,
    )


def _json(cell: str) -> Any:
    try:
        return orjson.loads(cell)
    except ValueError:
        return cell
