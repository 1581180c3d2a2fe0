"""CSV: a table of articles, or a row for each trigger with its document's text, `start`, `end` and `type`."""

import codecs
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import IO, Any

from polyevent.corpora import trigger_codec
from polyevent.corpora.formats.tabular.delimited import DelimitedTable
from polyevent.corpora.formats.tabular.spool import Spool, batches
from polyevent.corpora.formats.tabular.table_rows import COLUMNS, RARE_COLUMNS, is_native_header, records
from polyevent.corpora.native import dumps, rename_reserved
from polyevent.corpora.records import Reading, Record, fold_name
from polyevent.corpora.set_aside import FIELD
from polyevent.corpora.sources import Source
from polyevent.document import Document

LONGEST_REPEATED = 32_767  # characters, as in a spreadsheet's cell. A longer text is only in its document's first row
# A spreadsheet would run this cell or drop it as blank, or it looks like one that was guarded with an apostrophe.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠]|\s+\Z)")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return read_table(DelimitedTable(source, reading, source.lines(), source.name), source, reading)


def read_table(table: DelimitedTable, source: Source, reading: Reading) -> Iterator[Record]:
    header, rows = table.header, iter(table)
    if is_native_header(header):
        header = [_unguarded(name) for name in header]
        rows = ((place, [_unguarded(cell) if cell[:1] == "'" else cell for cell in cells]) for place, cells in rows)
    named = ((place, dict(zip(header, cells))) for place, cells in rows)  # noqa: B905 (always as wide, and faster)
    return records(header, named, source, reading) if header else iter(())


def _cell(text: str, delimiter: str) -> str:
    """Guarded and quoted. The csv module takes ten times as long over an article, a character at a time."""
    if not text[:1].isalnum() and _FORMULA.match(text):
        text = f"'{text}"
    if delimiter in text or '"' in text or "\n" in text or "\r" in text:
        return '"{}"'.format(text.replace('"', '""'))
    return text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def value_cell(value: Any, document_id: str, delimiter: str) -> str:
    if value is None:
        return ""
    if type(value) is int:
        return str(value)
    if not isinstance(value, str):
        value = dumps(value, document_id).decode()
        value = value[1:-1] if value.startswith('"') else value  # a date, say
    return value if _NEGATIVE.fullmatch(value) else _cell(value, delimiter)


def _trigger_cells(
    document: Document, delimiter: str, quote: Callable[[str], str]
) -> list[tuple[str, dict[str, str] | None]]:
    """For each of the document's rows, its usual trigger cells, joined, and its filled cells of RARE_COLUMNS."""
    if not document.triggers:
        return [
            (delimiter * (len(trigger_codec.COLUMNS) - 1), {"labelled": "no"} if document.triggers is None else None)
        ]
    rows = []
    for trigger in document.triggers:
        usual, optional = trigger_codec.encode_cells(trigger, quote)
        rows.append((delimiter.join(usual), optional or None))
    return rows


@lru_cache(maxsize=256)
def _headings(keys: tuple[str, ...]) -> dict[str, str]:
    """The key of the field that goes under each heading."""
    clashing = {key for key in keys if fold_name(key) in (*COLUMNS, *RARE_COLUMNS)}
    return rename_reserved({key: key for key in keys if key != FIELD}, clashing)


def write_header(names: Iterable[str], out: IO[bytes], delimiter: str) -> None:
    if out is not getattr(sys.stdout, "buffer", None):
        out.write(codecs.BOM_UTF8)  # without it, Excel takes the file for a legacy code page
    out.write(f"{delimiter.join(_cell(name, delimiter) for name in names)}\r\n".encode())


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str], delimiter: str = ",") -> None:
    join = delimiter.join
    quote = lru_cache(4096)(partial(_cell, delimiter=delimiter))  # types and trigger words recur
    names: dict[str, Any] = {}
    needed: set[str] = set()
    with Spool() as spool:
        for batch in batches(documents):
            entries = []
            for document in batch:
                id_and_lang = join((_cell(document.id, delimiter), _cell(document.lang or "", delimiter), ""))
                rows, fields = _trigger_cells(document, delimiter, quote), {}
                needed.update([name for _, rare in rows if rare for name in rare])
                for name, key in _headings(tuple(document.fields)).items():
                    fields[name] = value_cell(document.fields[key], document.id, delimiter)
                names |= fields
                entries.append((id_and_lang, _cell(document.text, delimiter), rows, fields))
            spool.add(entries)
        extra = [name for name in RARE_COLUMNS if name in needed]
        write_header([*COLUMNS, *extra, *names], out, delimiter)
        for id_and_lang, text, rows, fields in chain.from_iterable(spool):
            tail = delimiter + join([fields.get(name, "") for name in names]) if names else ""
            for usual, rare in rows:
                middle = join(["", *(rare.get(name, "") for name in extra)]) if rare else delimiter * len(extra)
                out.write(f"{id_and_lang}{text}{delimiter}{usual}{middle}{tail}\r\n".encode())
                # The id ties the rows together.
                if len(text) > LONGEST_REPEATED and not id_and_lang.startswith(delimiter):
                    text = ""
