"""Reading a bilingual word list: MUSE's, Wiktionary's, or one that a user typed or saved from a spreadsheet."""

import csv
import logging
import re
from itertools import product
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io.delimiters import likely_delimiters
from polyevent.io.files import open_text

log = logging.getLogger(__name__)

MAX_CHARACTERS = 200_000_000
MAX_TITLE_LINES = 30
HEADINGS = {"source", "src", "word", "term", "headword", "target", "tgt", "trg", "translation", "translations"}
WEIGHT = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
COMMENT = re.compile(r"\s*(?:#(?![\w\t])(?!\s+#\s*$)|//|([-=*_~%;`])\1\1)")  # or a banner's rule
LIST_MARK = re.compile(r"[;|；，、،؛]|,(?!\d)|\s/\s|(?<=\w{3})/(?=\w{3})")
NOTE = re.compile(r"[(（][^()（）]*[)）]")


def read_pairs(path: Path, languages: frozenset[str] = frozenset(), split_cells: bool = True) -> list[tuple[str, str]]:
    """The (word, translation) pairs of a file. `languages` are the names that may head its columns.

    In the published lists, a comma is part of a proverb, so they are read without `split_cells`.
    """
    with open_text(path, newline=None) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise PolyeventError(f"{path}: over {MAX_CHARACTERS:,} characters. Split the dictionary.")
    lines = [
        (number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip() and not COMMENT.match(line)
    ]
    sample = [line.strip() for _, line in lines[:1000]]
    separator = likely_delimiters(sample[len(sample) // 2 :], " \t;,|")[0]  # the first half may be titles
    pairs: list[tuple[str, str]] = []
    unfinished: list[int] = []
    has_notes = False  # a header names further columns
    for position, (number, line) in enumerate(lines):
        cells = _cells(line, separator, f"{path}:{number}")
        filled = [cell for cell in (cells[:2] if has_notes else cells) if cell]
        if not filled or (line.startswith("#") and len(filled) != 2):
            continue
        if not pairs and _is_header(filled, HEADINGS | languages):
            has_notes = len(filled) > 2 and filled[:2] == cells[:2]
        elif len(filled) == 2 or (len(filled) == 3 and separator != " " and WEIGHT.fullmatch(filled[2])):
            pairs += _each_pair(*filled[:2]) if split_cells and separator != " " else [(filled[0], filled[1])]
        elif not pairs and position < MAX_TITLE_LINES and _is_title(line, filled, separator):
            log.warning("%s:%d: passed over %r as a title", path, number, line[:60])
        elif len(filled) == 1 and len(cells) > 1 and separator != " ":
            unfinished.append(number)
        else:
            raise PolyeventError(
                f"{path}:{number}: {line[:60]!r} has {len(filled)} column(s), not a word and its translation. "
                "Give one pair a line, with a tab between the two; for further columns, a header `source`, `target`, …"
            )
    if not pairs:
        raise PolyeventError(f"{path}: holds no pairs. Give a word, a tab and its translation on each line.")
    if unfinished:
        log.warning("%s: passed over %d row(s) with an empty cell, from line %d", path, len(unfinished), unfinished[0])
    return pairs


def _is_header(cells: list[str], headings: set[str]) -> bool:
    names = {cell.lower() for cell in cells[:2]}
    return len(names) == 2 and names <= headings


def _is_title(line: str, cells: list[str], separator: str) -> bool:
    """Between spaces, several lower-case words may as well be a phrase and its translation."""
    return len(cells) == 1 or (separator == " " and not line.islower())


def _each_pair(word: str, translation: str) -> list[tuple[str, str]]:
    """A cell may list several entries. A saying with a comma is one entry: "yes, thank you"."""
    words, translations = _entries(word), _entries(translation)
    is_saying = len(word.split()) > 2 and (len(words) == 1 or any(" " in each for each in words))
    if is_saying and "," in word + translation and ";" not in translation:
        return [(word, translation)]
    return list(product(words, translations))


def _entries(cell: str) -> list[str]:
    if not LIST_MARK.search(NOTE.sub("", cell)):
        return [cell]
    entries = [entry.strip() for entry in LIST_MARK.split(NOTE.sub("", cell))]
    return list(filter(None, entries)) or [cell]


def _cells(line: str, separator: str, place: str) -> list[str]:
    if separator == " " and "\t" in line.strip():  # a multi-word entry in a MUSE file
        separator = "\t"
    elif separator == "\t" and "\t" not in line and line.count(" ") == 1 and line.islower():  # and the reverse
        separator = " "
    cells = line.split(separator)
    if separator != " " and '"' in line:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:  # the quotation marks are the entry's own, unless one is left open
            if any(cell.startswith('"') and cell.count('"') == 1 and len(cell) > 1 for cell in cells):
                raise PolyeventError(
                    f"{place}: {line[:60]!r} leaves a quotation open. Keep a pair on one line."
                ) from error
    return [cell.strip() for cell in cells]
