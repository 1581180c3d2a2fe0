"""The table of events as an Excel workbook."""

import datetime
import itertools
import re
from collections import Counter
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from polyevent.corpora.formats.events.rows import EventTable
from polyevent.corpora.formats.tabular.delimited import MAX_COLUMNS
from polyevent.errors import PolyeventError

SHEET_ROWS = 1_048_575  # under the header
LONGEST_CELL = 32_767  # UTF-16 units
# What XML cannot hold, and an underscore that Excel would take for the start of such a character's escape.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(table: EventTable, out: IO[bytes], losses: Counter[str]) -> None:
    """Rows that one sheet cannot hold go on to the next."""
    if len(table.columns) > MAX_COLUMNS:
        raise PolyeventError(f"The table has {len(table.columns):,} columns, too many for Excel. Write .parquet.")
    book, rows = openpyxl.Workbook(write_only=True), itertools.chain.from_iterable(table.batches())
    sheet = _new_sheet(book, table, losses)
    for number, row in enumerate(rows):
        if number and number % SHEET_ROWS == 0:
            sheet = _new_sheet(book, table, losses)
        sheet.append([_cell(value, sheet, losses) for value in row])
    book.save(out)


def _new_sheet(book: Any, table: EventTable, losses: Counter[str]) -> Any:
    sheet = book.create_sheet(f"events {len(book.worksheets) + 1}" if book.worksheets else "events")
    for number, name in enumerate(table.columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = 80 if name == "sentence" else 18
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", f"A1:{get_column_letter(len(table.columns))}{SHEET_ROWS + 1}"
    sheet.append([_cell(name, sheet, losses) for name in table.columns])
    return sheet


def _cell(value: Any, sheet: Any, losses: Counter[str]) -> Any:
    if isinstance(value, datetime.date) and (value.year < 1900 or getattr(value, "tzinfo", None)):
        value = value.isoformat()  # Excel has no such dates
    if not isinstance(value, str):
        return value
    value = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
    if len(value) > LONGEST_CELL // 2 and len(units := value.encode("utf-16-le")) > 2 * LONGEST_CELL:
        value = units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore")
        losses[f"the ends of cells of over {LONGEST_CELL:,} characters"] += 1
    if not value.startswith(("=", "#")):
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"  # not a formula or an error
    return cell
