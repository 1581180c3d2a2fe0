"""The header and rows of a table as people and spreadsheets save it."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from polyevent.corpora.formats.tabular.table_rows import text_heading
from polyevent.corpora.native import no_column
from polyevent.corpora.records import Reading, ReadOptions, shown
from polyevent.corpora.sources import MAX_RECORD, Source, too_long
from polyevent.errors import PolyeventError
from polyevent.io.delimiters import likely_delimiters

HEADER_LINES = 30  # how far down the header may be
MAX_COLUMNS = 16_384
HEADERLESS = ["text", "start", "end", "type"]


class DelimitedTable:
    """The header is the first row with the text column's name, and its separator is the table's."""

    def __init__(self, source: Source, reading: Reading, lines: Iterator[tuple[int, str]], name: str) -> None:
        self._name, self._refuse, self._skipped, self._lines = name, source.refuse, reading.skipped, lines
        self._candidates = "\t,;|" if source.has_suffix(".tsv", ".tab") else ",\t;|"
        self._waiting = deque(islice(self._lines, HEADER_LINES))
        self._taken: list[tuple[int, str]] = []
        self._delimiter, self._padded = ",", False
        self._raw_header: list[str] = []
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
        self.header = self._find_header(reading.options) if any(line.strip() for _, line in self._waiting) else []

        if len(self.header) > MAX_COLUMNS:
            raise PolyeventError(f"{self._name}: has over {MAX_COLUMNS:,} columns. Keep only those that you need.")

    def _find_header(self, options: ReadOptions) -> list[str]:
        widest: list[str] = []
        for position, (_, line) in enumerate(self._waiting):
            splits = {
                mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
                for mark in likely_delimiters([line], self._candidates)
            }
            for mark, cells in splits.items():
                if text_heading(cells, options):
                    self._delimiter, self._padded = mark, mark in line and line.count(mark) == line.count(f"{mark} ")
                    self._raw_header = [cell.strip() for cell in cells]
                    above = [self._waiting.popleft()[1] for _ in range(position + 1)][:-1]
                    self._skipped["lines above the header"] += sum(bool(re.search(r"\w", each)) for each in above)
                    return _distinct(self._raw_header)
                if not widest and len(cells) == 4 and all(cell.strip().isdecimal() for cell in cells[1:3]):
                    self._delimiter = mark
                    return HEADERLESS
            if len(widest) < 2:
                widest = max(widest, *splits.values(), key=len)
        raise no_column("text", options.text_column, widest, self._name)

    def _feed(self) -> Iterator[str]:
        """The lines for `csv.reader`. Those of the row in progress are kept in `_taken`."""
        waiting, taken, size = self._waiting, self._taken, 0
        for entry in chain((waiting.popleft() for _ in range(len(waiting))), self._lines):
            taken.append(entry)
            if len(taken) == 1:
                size = len(entry[1])
            elif (size := size + len(entry[1])) > MAX_RECORD or len(taken) > 1_000_000:
                raise too_long(f"{self._name}:{taken[0][0]} (is a quote left open?)", min(size, MAX_RECORD) - 1)
            yield entry[1]

    def _cells(self) -> Iterator[tuple[int, list[str]]]:
        while True:
            try:
                for cells in csv.reader(
                    self._feed(), delimiter=self._delimiter, skipinitialspace=self._padded, strict=True
                ):
                    if len(self._taken) > 1 and self._swallowed_rows():
                        raise csv.Error
                    number = self._taken[0][0]
                    self._taken.clear()
                    yield number, cells
                return
            except csv.Error:
                (number, line), *rest = self._taken
                self._waiting.extendleft(reversed(rest))
                self._taken.clear()
            if self._delimiter == "\t":  # many such files quote nothing, so that a cell may start with a quotation mark
                yield number, line.rstrip("\r\n").split("\t")
            else:
                remedy = "Put the whole cell in quotes, and double the quotes inside it."
                self._bad_row(number, f"a quote is out of place in {shown(line)}. {remedy}", line)

    def _swallowed_rows(self) -> bool:
        """Whether two stray quotation marks have made one cell of several lines that are whole rows of a TSV file."""
        if self._delimiter != "\t":
            return False
        tabs = [line.count("\t") for _, line in self._taken if line.strip()]
        return min(tabs) == max(tabs) >= max(len(self.header) - 1, 1)

    def _bad_row(self, number: int, problem: str, line: str) -> None:
        self._refuse(f"{self._name}:{number}", PolyeventError(f"{self._name}:{number}: {problem}"), line)

    def __iter__(self) -> Iterator[tuple[str, list[str]]]:
        """Each row with its place, as wide as the header."""
        width = len(self.header)
        for number, cells in self._cells():
            if "".join(cells).strip() in ("", "```"):  # the fence, of a table copied from Markdown
                self._skipped["empty rows"] += 1
            elif cells[-1].strip() == self.header[-1] and [c.strip("\ufeff ") for c in cells] == self._raw_header:
                self._skipped["repeated headers"] += 1
            elif len(cells) > width and "".join(cells[width:]).strip():
                remedy = (
                    f"Give each column a heading, and put quotes around a cell that holds {shown(self._delimiter)}."
                )
                problem = f"{len(cells)} cells under {width} headings, ending in {shown(cells[-1])}. {remedy}"
                self._bad_row(number, problem, self._delimiter.join(cells))
            else:
                yield f"{self._name}:{number}", cells if len(cells) == width else (cells + [""] * width)[:width]


def _distinct(names: list[str]) -> list[str]:
    """A name for every column: an empty or repeated heading gets its position."""
    while names and not names[-1]:
        names = names[:-1]
    found: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while not name or name in found:
            name = f"{name or 'column'}_{position}"
        found[name] = None
    return list(found)
