"""Reading a bilingual word list: MUSE's, Wiktionary's, or one that a user typed or saved from a spreadsheet."""

import csv
import logging
import re
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.files import open_text

log = logging.getLogger(__name__)

MAX_CHARACTERS = 200_000_000
MAX_TITLE_LINES = 5
SEPARATORS = ("\t", ";", ",", "|", " ")
HEADINGS = {"source", "src", "word", "term", "headword", "target", "tgt", "trg", "translation"}
WEIGHT = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


def read_pairs(path: Path, languages: frozenset[str] = frozenset()) -> list[tuple[str, str]]:
    """The (word, translation) pairs of a file. `languages` are the names that may head its columns."""
    with open_text(path, newline=None) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise PolyeventError(f"{path}: over {MAX_CHARACTERS:,} characters. Split the dictionary.")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    separator = _separator([line for _, line in lines[:1000]])
    pairs: list[tuple[str, str]] = []
    for position, (number, line) in enumerate(lines):
        cells = _cells(line, separator)
        if len(cells) == 2:
            if pairs or not {cell.lower() for cell in cells} <= HEADINGS | languages or cells[0] == cells[1]:
                pairs.append((cells[0], cells[1]))
        elif not cells or line.startswith("# "):
            continue
        elif not pairs and position < MAX_TITLE_LINES and _is_title(line, cells, separator):
            log.warning("%s:%d: passed over %r as a title", path, number, line[:60])
        else:
            raise PolyeventError(
                f"{path}:{number}: {line[:60]!r} has {len(cells)} column(s), not a word and its translation. "
                "Give one pair a line, with a tab between the two."
            )
    if not pairs:
        raise PolyeventError(f"{path}: holds no pairs. Give a word, a tab and its translation on each line.")
    return pairs


def _is_title(line: str, cells: list[str], separator: str) -> bool:
    """Between spaces, several lower-case words may as well be a phrase and its translation."""
    return len(cells) == 1 or (separator == " " and not line.islower())


def _separator(lines: list[str]) -> str:
    return next((mark for mark in SEPARATORS if 2 * sum(mark in line.strip() for line in lines) >= len(lines)), " ")


def _cells(line: str, separator: str) -> list[str]:
    if separator == " " and "\t" in line.strip():  # a multi-word entry in a MUSE file
        separator = "\t"
    cells = line.split(separator)
    if separator != " " and '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:  # the quotation marks are the entry's own
            cells = line.split(separator)
    cells = [stripped for cell in cells if (stripped := cell.strip())]
    if len(cells) == 1 and separator == "\t" and "\t" not in line and line.count(" ") == 1 and line.islower():
        cells = line.split()  # a pair typed with a space among pairs with tabs
    if len(cells) == 3 and separator != " " and WEIGHT.fullmatch(cells[2]):
        cells.pop()
    return cells
