"""CSV: a table of articles, or a row for each trigger with its document's text, `start`, `end` and `type`."""

import codecs
import csv
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from polyevent.corpora.delimited import Table
from polyevent.corpora.native import dumps, find_columns, fold, free_names
from polyevent.corpora.offsets import whole_number
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.set_aside import FIELD
from polyevent.corpora.sources import Source
from polyevent.corpora.spool import Spool, batches
from polyevent.document import Document
from polyevent.errors import PolyeventError

COLUMNS = ("id", "lang", "text", "start", "end", "trigger", "type", "score")
RARE_COLUMNS = ("fragments", "realis", "labelled")  # written only when some row needs them
# In the order of a Mark.
MARK_COLUMNS = {
    "start": ("start", "start_offset", "start_char", "begin"),
    "end": ("end", "end_offset", "end_char"),
    "trigger": ("trigger", "trigger_text"),
    "type": ("type", "event_type", "label"),
    "score": ("score",),
    "fragments": ("fragments",),
    "realis": ("realis",),
    "labelled": ("labelled",),
}
# A spreadsheet would run this cell or drop it as blank, or it looks like one that was guarded with an apostrophe.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠]|\s+\Z)")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")
_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "-"}


def read(source: Source, reading: Reading) -> Iterator[Record]:
    table = Table(source, reading.options, reading.skipped)
    if not table.header:
        return
    header, rows = table.header, iter(table)
    folded = {fold(name): index for index, name in reversed(list(enumerate(header)))}
    ours = all(name in folded for name in COLUMNS)
    if ours:
        header = [_unguarded(name) for name in header]
        rows = ((place, [_unguarded(cell) if cell[:1] == "'" else cell for cell in cells]) for place, cells in rows)
    own = [header.index(name) if name else -1 for name in find_columns(header, reading.options, source.name)]
    marks = {role: next((folded[n] for n in names if n in folded), -1) for role, names in MARK_COLUMNS.items()}
    missing = [role for role in ("start", "end", "type") if marks[role] < 0]
    if len(missing) == 1 and reading.options.labels:
        raise PolyeventError(f'{source.name}: no "{missing[0]}" among {shown(header)}. Triggers need that column.')
    has_triggers = not missing
    if has_triggers and not reading.options.labels and (first := next(rows, None)):
        # To someone who wants the texts alone, a `start` that is a date is just another column.
        rows, start = chain([first], rows), first[1][marks["start"]].strip()
        has_triggers = start in _MISSING or whole_number(start) is not None
    used = {*own, *(marks.values() if has_triggers else ())}
    others = [(index, name) for index, name in enumerate(header) if index not in used]

    def records() -> Iterator[tuple[Record, list[str]]]:
        for place, cells in rows:
            cells.append("")  # what a column that is absent, at -1, holds
            text, key, lang = cells[own[0]], cells[own[1]], cells[own[2]]
            fields = {name: cells[index] for index, name in others}
            yield Record(place, key if ours else key.strip(), text, None, lang, fields), cells

    if has_triggers:
        yield from _grouped(records(), list(marks.values()), reading)
    else:
        yield from (record for record, _ in records())


def _grouped(rows: Iterator[tuple[Record, list[str]]], columns: list[int], reading: Reading) -> Iterable[Record]:
    """A document's rows may be anywhere, as after sorting in a spreadsheet, so the table is held until its end."""
    records: dict[tuple[str, str, str], Record] = {}
    for row, cells in rows:
        start, end, quoted, kind, score, fragments, realis, labelled = [cells[index] for index in columns]
        has_trigger = not _MISSING.issuperset((start.strip(), end.strip(), kind.strip()))
        if not (row.id or row.text or has_trigger):
            reading.skipped["rows with no id, text or trigger"] += 1
            continue
        record = records.setdefault((row.lang, row.id, "" if row.id else row.text), row)
        if record is not row:
            _merge(record, row, reading)
        if record.marks is None and (has_trigger or labelled.strip().lower() not in ("no", "false", "0")):
            record.marks = []
        if has_trigger and record.marks is not None:
            pairs = [pair.split("-") for pair in fragments.split(";")] if fragments else ()
            number = None if score.strip() in _MISSING else score
            mark = Mark(_number(start), _number(end), quoted or None, kind, number, pairs, realis or None, row.place)
            record.marks.append(mark)
    return records.values()


def _merge(record: Record, row: Record, reading: Reading) -> None:
    """Add a later row of a document. Its text need only be in one of them."""
    record.text = record.text or row.text
    if row.text not in ("", record.text):
        raise PolyeventError(
            f"{row.place}: the id {shown(row.id)} was already used at {record.place}, with another text. "
            "Give each document its own id, and the same text in all its rows."
        )
    if row.fields != record.fields:
        differing = [name for name, cell in row.fields.items() if cell and cell != record.fields[name]]
        reading.skipped.update(f"values of {shown(name)} after a document's first row" for name in differing)


def _number(cell: str) -> int | str:
    return int(cell) if cell.isdecimal() and len(cell) < 10 else cell


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _field_cell(value: Any, document: Document) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        value = dumps(value, document.id).decode()
        value = value[1:-1] if value.startswith('"') else value  # a date, say
    return value if _NEGATIVE.fullmatch(value) else _guarded(value)


class _Joiner:
    """Makes a piece of a row, so that a document's text is quoted once and not for each of its triggers."""

    def __init__(self, delimiter: str) -> None:
        self.join = csv.writer(self, delimiter=delimiter).writerow

    def write(self, line: str) -> str:
        return line.removesuffix("\r\n")  # `writerow` returns this


def _trigger_cells(document: Document) -> list[tuple[tuple[Any, ...], tuple[str, str, str]]]:
    """For each of the document's rows, its cells from `start` to `score`, and those of RARE_COLUMNS."""
    rows = [
        (
            (t.start, t.end, _guarded(t.text), _guarded(t.type), t.score),
            (
                ";".join(f"{start}-{end}" for start, end in t.fragments) if t.fragments else "",
                _guarded(t.realis) if t.realis else "",
                "",
            ),
        )
        for t in document.triggers or ()
    ]
    return [*rows] or [(("",) * 5, ("", "", "no" if document.triggers is None else ""))]


def _field_cells(document: Document) -> dict[str, str]:
    fields = {key: value for key, value in document.fields.items() if key != FIELD}
    clashing = {key for key in fields if fold(key) in (*COLUMNS, *RARE_COLUMNS)}
    return {key: _field_cell(value, document) for key, value in free_names(fields, clashing).items()}


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str], delimiter: str = ",") -> None:
    join = _Joiner(delimiter).join
    names: dict[str, None] = {}
    needed: set[int] = set()
    with Spool() as spool:
        for batch in batches(documents):
            entries = []
            for document in batch:
                own = join([_guarded(document.id), _guarded(document.lang or ""), _guarded(document.text)])
                rows = [(join(usual), rare if any(rare) else None) for usual, rare in _trigger_cells(document)]
                needed.update(index for _, rare in rows if rare for index, cell in enumerate(rare) if cell)
                entries.append((own, rows, _field_cells(document)))
                names.update(dict.fromkeys(entries[-1][2]))
            spool.add(entries)
        if out is not getattr(sys.stdout, "buffer", None):
            out.write(codecs.BOM_UTF8)  # without it, Excel takes the file for a legacy code page
        extra = sorted(needed)
        out.write(f"{join([*COLUMNS, *(RARE_COLUMNS[index] for index in extra), *map(_guarded, names)])}\r\n".encode())
        for own, rows, fields in chain.from_iterable(spool):
            tail = join(["", *(fields.get(name, "") for name in names)]) if names else ""
            for usual, rare in rows:
                middle = join(["", *(rare[index] for index in extra)]) if rare else delimiter * len(extra)
                out.write(f"{own}{delimiter}{usual}{middle}{tail}\r\n".encode())
