"""CSV: a table of articles, or a row for each trigger with its document's text, `start`, `end` and `type`."""

import codecs
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, starmap
from typing import IO, Any

from polyevent.corpora.delimited import Table
from polyevent.corpora.native import dumps, find_columns, fold, free_names
from polyevent.corpora.offsets import whole_number
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.scratch_database import gathered
from polyevent.corpora.set_aside import FIELD
from polyevent.corpora.sources import Source
from polyevent.corpora.spool import Spool, batches
from polyevent.document import Document
from polyevent.errors import PolyeventError

COLUMNS = ("id", "lang", "text", "start", "end", "trigger", "type", "score")
RARE_COLUMNS = ("fragments", "realis", "labelled")  # written only when some row needs them
LONGEST_REPEATED = 32_767  # characters, as in a spreadsheet's cell. A longer text is only in its document's first row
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

Row = tuple[str, list[str]]  # its place and its cells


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

    def record(place: str, cells: list[str]) -> Record:
        cells.append("")  # what a column that is absent, at -1, holds
        text, key, lang = cells[own[0]], cells[own[1]], cells[own[2]]
        return Record(place, key if ours else key.strip(), text, None, lang, {name: cells[at] for at, name in others})

    def document_of(row: Row) -> str:
        text, key, lang = [row[1][index] if index >= 0 else "" for index in own]
        key = key if ours else key.strip()
        return f"{len(lang)}:{lang}{len(key)}:{key or text}"

    if has_triggers:  # a document's rows may be anywhere, as after sorting in a spreadsheet
        for group in gathered(rows, document_of):
            if found := _joined(((record(*row), row[1]) for row in group), list(marks.values()), reading):
                yield found
    else:
        yield from starmap(record, rows)


def _joined(rows: Iterator[tuple[Record, list[str]]], columns: list[int], reading: Reading) -> Record | None:
    """One document, from its rows."""
    record = None
    for row, cells in rows:
        start, end, quoted, kind, score, fragments, realis, labelled = [cells[index] for index in columns]
        has_trigger = not _MISSING.issuperset((start.strip(), end.strip(), kind.strip()))
        if not (row.id or row.text or has_trigger):
            reading.skipped["rows with no id, text or trigger"] += 1
            continue
        if record:
            _merge(record, row, reading)
        record = record or row
        if record.marks is None and (has_trigger or labelled.strip().lower() not in ("no", "false", "0")):
            record.marks = []
        if has_trigger and record.marks is not None:
            pairs = [pair.split("-") for pair in fragments.split(";")] if fragments else ()
            number = None if score.strip() in _MISSING else score
            mark = Mark(_number(start), _number(end), quoted or None, kind, number, pairs, realis or None, row.place)
            record.marks.append(mark)
    return record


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


def _cell(text: str, delimiter: str) -> str:
    """Guarded and quoted. The csv module takes ten times as long over an article, a character at a time."""
    if not text[:1].isalnum() and _FORMULA.match(text):
        text = f"'{text}"
    if delimiter in text or '"' in text or "\n" in text or "\r" in text:
        return '"{}"'.format(text.replace('"', '""'))
    return text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _field_cell(value: Any, document: Document, delimiter: str) -> str:
    if value is None:
        return ""
    if type(value) is int:
        return str(value)
    if not isinstance(value, str):
        value = dumps(value, document.id).decode()
        value = value[1:-1] if value.startswith('"') else value  # a date, say
    return value if _NEGATIVE.fullmatch(value) else _cell(value, delimiter)


def _trigger_cells(document: Document, delimiter: str) -> list[tuple[str, tuple[str, str, str] | None]]:
    """For each of the document's rows, its cells from `start` to `score`, joined, and those of RARE_COLUMNS if any."""
    if not document.triggers:
        return [(delimiter * 4, ("", "", "no") if document.triggers is None else None)]
    rows = []
    for t in document.triggers:
        score = "" if t.score is None else str(t.score)
        usual = delimiter.join((str(t.start), str(t.end), _cell(t.text, delimiter), _cell(t.type, delimiter), score))
        rare = None
        if t.fragments or t.realis:
            rare = ";".join(f"{start}-{end}" for start, end in t.fragments), _cell(t.realis or "", delimiter), ""
        rows.append((usual, rare))
    return rows


@lru_cache(maxsize=256)
def _headings(keys: tuple[str, ...]) -> dict[str, str]:
    """The key of the field that goes under each heading."""
    clashing = {key for key in keys if fold(key) in (*COLUMNS, *RARE_COLUMNS)}
    return free_names({key: key for key in keys if key != FIELD}, clashing)


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str], delimiter: str = ",") -> None:
    join = delimiter.join
    names: dict[str, Any] = {}
    needed: set[int] = set()
    with Spool() as spool:
        for batch in batches(documents):
            entries = []
            for document in batch:
                own = join((_cell(document.id, delimiter), _cell(document.lang or "", delimiter), ""))
                rows, fields = _trigger_cells(document, delimiter), {}
                for _, rare in rows:
                    if rare:
                        needed.update(index for index, cell in enumerate(rare) if cell)
                for name, key in _headings(tuple(document.fields)).items():
                    fields[name] = _field_cell(document.fields[key], document, delimiter)
                names |= fields
                entries.append((own, _cell(document.text, delimiter), rows, fields))
            spool.add(entries)
        if out is not getattr(sys.stdout, "buffer", None):
            out.write(codecs.BOM_UTF8)  # without it, Excel takes the file for a legacy code page
        extra = sorted(needed)
        header = [*COLUMNS, *(RARE_COLUMNS[index] for index in extra), *names]
        out.write(f"{join(_cell(name, delimiter) for name in header)}\r\n".encode())
        for own, text, rows, fields in chain.from_iterable(spool):
            tail = delimiter + join([fields.get(name, "") for name in names]) if names else ""
            for usual, rare in rows:
                middle = join(["", *(rare[index] for index in extra)]) if rare else delimiter * len(extra)
                out.write(f"{own}{text}{delimiter}{usual}{middle}{tail}\r\n".encode())
                if len(text) > LONGEST_REPEATED and not own.startswith(delimiter):  # the id ties the rows together
                    text = ""
