"""Excel workbooks. A sheet is read a row at a time, and gives what its CSV would."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from polyevent.corpora.formats.tabular import csv_file
from polyevent.corpora.formats.tabular.delimited import DelimitedTable
from polyevent.corpora.formats.tabular.table_rows import seekable
from polyevent.corpora.records import Reading, Record, fold_name, shown
from polyevent.corpora.sources import Source, check_unpacked
from polyevent.errors import PolyeventError

MAX_UNPACKED = 1 << 30  # bytes. A workbook's distinct strings are all held in memory


def read(source: Source, reading: Reading) -> Iterator[Record]:
    with seekable(source) as stream:
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            check_unpacked(source.name, unpacked, stream.seek(0, 2))
            if unpacked > MAX_UNPACKED:
                raise PolyeventError(f"{source.name}: unpacks to over {MAX_UNPACKED:,} bytes. Save it as CSV.")
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        except PolyeventError:
            raise
        except Exception as error:  # openpyxl passes on whatever its parsers raise
            raise _damaged(source, error) from error
        with closing(book):
            yield from csv_file.read_table(_chosen_table(book.worksheets, source, reading), source, reading)


def _damaged(source: Source, error: Exception) -> PolyeventError:
    return PolyeventError(f"{source.name}: not a readable workbook ({error}). Save it as .xlsx, without a password.")


def _chosen_table(sheets: list[Any], source: Source, reading: Reading) -> DelimitedTable:
    """Of the sheet that is named, or else of the one visible sheet that has a column of texts."""
    wanted = reading.options.sheet
    named = [
        each
        for each in sheets
        if (fold_name(each.title) == fold_name(wanted) if wanted else each.sheet_state == "visible")
    ]
    tables, errors = {}, []
    for sheet in named:
        try:
            table = DelimitedTable(source, reading, _lines(sheet, source), f"{source.name}[{sheet.title}]")
        except PolyeventError as error:
            errors.append(error)
        else:
            tables[sheet.title] = table
    tables = {title: table for title, table in tables.items() if table.header} or ({} if errors else tables)
    if errors and not tables:
        raise errors[0]
    if len(tables) != 1:
        problem = "several sheets hold texts" if tables else f"has no sheet {shown(wanted)}"
        titles = list(tables) or [sheet.title for sheet in sheets]
        raise PolyeventError(f"{source.name}: {problem}. Choose with --sheet from {shown(titles)}.")
    reading.skipped["other sheets"] += 0 if wanted else len(sheets) - 1
    return tables.popitem()[1]


def _lines(sheet: Any, source: Source) -> Iterator[tuple[int, str]]:
    sheet.reset_dimensions()  # some programs state too few rows
    try:
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if any(value is not None for value in row):
                yield number, ",".join('"{}"'.format(_as_text(value).replace('"', '""')) for value in row)
    except Exception as error:
        raise _damaged(source, error) from error


def _as_text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else unescape(str(value))  # Excel writes a carriage return as _x000D_
