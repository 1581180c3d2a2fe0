"""A trigger's fields, as every format stores them: as an object (JSON, Parquet) or as the cells of a table's row.

Writers call `encode` or `encode_cells`. Readers make a `Mark`, which `checking` turns into a `Trigger`.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from polyevent.corpora.offsets import finite_number
from polyevent.corpora.records import Mark, fold_name, shown
from polyevent.document import Trigger

if TYPE_CHECKING:
    import pyarrow as pa

KEYS = frozenset(Trigger.__slots__)
COLUMNS = ("start", "end", "trigger", "type", "score")
TEXT_COLUMNS = ("trigger", "type", "realis")  # read as they are: "NA" may be a word
OPTIONAL_COLUMNS = ("fragments", "realis")  # a table has them only when some row needs them


def arrow_type() -> "pa.StructType":
    import pyarrow as pa

    return pa.struct(
        [
            ("start", pa.int32()),
            ("end", pa.int32()),
            ("text", pa.string()),
            ("type", pa.string()),
            ("score", pa.float64()),
            ("fragments", pa.list_(pa.list_(pa.int32()))),
            ("realis", pa.string()),
        ]
    )


def encode(trigger: Trigger) -> dict[str, Any]:
    """Without the fields that are not set."""
    item: dict[str, Any] = {"start": trigger.start, "end": trigger.end, "text": trigger.text, "type": trigger.type}
    if trigger.score is not None:
        item["score"] = trigger.score
    if trigger.fragments:
        item["fragments"] = [list(span) for span in trigger.fragments]
    if trigger.realis is not None:
        item["realis"] = trigger.realis
    return item


def decode(item: Mapping[str, Any]) -> Trigger:
    """The inverse of `encode`, for triggers that Polyevent stored. They are not checked against their text."""
    span = int(item["start"]), int(item["end"])
    fragments = tuple([(int(start), int(end)) for start, end in item.get("fragments") or ()])
    return Trigger(*span, str(item["text"]), str(item["type"]), item.get("score"), fragments, item.get("realis"))


def parse(item: Any, skipped: Counter[str]) -> Mark:
    """From an object in anyone's file. Keys that are no field of a trigger are counted in `skipped`."""
    if type(item) is not dict:
        return Mark.bad(f'a trigger is {shown(item)}. Give an object with "start", "end", "type".')
    if not KEYS.issuperset(item):
        item = {fold_name(key): value for key, value in item.items()}
        skipped.update(f"values of {shown(key)} on a trigger" for key in item if key not in KEYS)
    get = item.get
    return Mark(get("start"), get("end"), get("text"), get("type"), get("score"), get("fragments"), get("realis"))


def encode_cells(trigger: Trigger, quote: Callable[[str], str]) -> tuple[tuple[str, ...], dict[str, str]]:
    """The cells under `COLUMNS`, and the filled cells of `OPTIONAL_COLUMNS` by name. `quote` escapes free text."""
    score = "" if trigger.score is None else str(trigger.score)
    optional = {}
    if trigger.fragments:
        optional["fragments"] = ";".join(f"{start}-{end}" for start, end in trigger.fragments)
    if trigger.realis:
        optional["realis"] = quote(trigger.realis)
    return (str(trigger.start), str(trigger.end), quote(trigger.text), quote(trigger.type), score), optional


def parse_cells(cells: Mapping[str, Any], place: str) -> Mark:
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
    )
