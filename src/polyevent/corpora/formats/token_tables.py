"""TAC KBP token tables: a file per document, with each token's id, text, first character and last character."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from polyevent.corpora.offsets import Spans
from polyevent.corpora.records import shown
from polyevent.corpora.sources import Source, open_sources
from polyevent.corpora.standoff import merge_spans
from polyevent.errors import PolyeventError

SUFFIXES = (".txt.tab", ".tab")
_ROW = re.compile(r"t(\d{1,9}) *\t[^\t]*\t *(\d{1,9}) *\t *(\d{1,9})(?:\s.*)?", re.IGNORECASE)


class TokenTable:
    """Converts between token numbers and characters. Tokens may overlap, as the stop in "U.S." does."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.spans: dict[int, tuple[int, int]] = {}
        for number, line in source.lines():
            line = line.strip()
            if not line or (not self.spans and not any(map(str.isdigit, line))):  # a header
                continue
            row = _ROW.fullmatch(line)
            if not row or int(row[2]) > int(row[3]) or int(row[1]) in self.spans:
                raise PolyeventError(
                    f"{source.name}:{number}: {shown(line)} is not a token. Give a new id such as t0, the token, "
                    "and the offsets of its first and last characters, separated by tabs."
                )
            self.spans[int(row[1])] = (int(row[2]), int(row[3]) + 1)

    def characters(self, tokens: Spans) -> Spans:
        runs = ([self.spans[number] for number in range(*run)] for run in tokens)
        return merge_spans((min(start for start, _ in run), max(end for _, end in run)) for run in runs)

    def tokens(self, characters: Spans) -> Spans:
        """The tokens that the spans touch."""
        numbers, starts, reach = self._by_start
        return merge_spans(
            (number, number + 1)
            for start, end in characters
            for number in numbers[bisect_right(reach, start) : bisect_left(starts, end)]
            if self.spans[number][1] > start
        )

    @cached_property
    def _by_start(self) -> tuple[list[int], list[int], list[int]]:
        """The tokens from left to right, their starts, and the furthest end so far."""
        numbers = sorted(self.spans, key=self.spans.__getitem__)
        return numbers, [self.spans[n][0] for n in numbers], list(accumulate((self.spans[n][1] for n in numbers), max))


def read_token_tables(path: Path) -> dict[str, TokenTable]:
    """The tables in a folder or archive, by document id."""
    tables = {}
    with open_sources(path) as (sources, _):
        for source in sources:
            if suffix := next(filter(source.has_suffix, SUFFIXES), None):
                tables[source.file_name[: -len(suffix)]] = TokenTable(source)
    if not tables:
        raise PolyeventError(f"{path}: holds no token table. Name the folder with a file ID.tab for each document.")
    return tables
