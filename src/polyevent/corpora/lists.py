"""Files of one name a line, such as document ids or event types, as an editor or a spreadsheet saves them."""

import csv
import re
from collections.abc import Collection
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io.delimiters import likely_delimiters
from polyevent.io.files import open_text

HEADER_ROWS = 5  # how far down a header may be, under a title


def read_list(path: Path, headers: Collection[str]) -> dict[str, int]:
    """Each name and its first line. A table is read by its column named in `headers` (lower-case letters only)."""
    with open_text(path, newline=None) as stream:
        lines = ["" if line.lstrip().startswith("#") else line for line in stream]
    delimiter = likely_delimiters([line for line in lines if line.strip()], ",\t;")[0]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise PolyeventError(f"{path}:{reader.line_num}: {error}. Write one name a line.") from error

    for position, (_, row) in enumerate(rows[:HEADER_ROWS]):
        named = [column for column, cell in enumerate(row) if re.sub(r"[\W_]", "", cell.lower()) in headers]
        if named:
            rows = [(number, cells[named[0] : named[0] + 1]) for number, cells in rows[position + 1 :]]
            break

    names: dict[str, int] = {}
    for number, row in rows:
        cells = [cell for cell in row if cell]
        if len(cells) > 1:
            raise PolyeventError(
                f"{path}:{number}: several values, {cells!r:.80}. "
                f"Write one name a line, or head their column {min(headers, key=len)!r}."
            )
        if cells:
            names.setdefault(cells[0], number)
    if not names:
        raise PolyeventError(f"{path}: lists nothing. Write one name a line.")
    return names
