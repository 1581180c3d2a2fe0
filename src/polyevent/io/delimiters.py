"""Guessing what separates the cells of a table's lines."""

import re
from collections.abc import Sequence

_QUOTED_CELL = re.compile(r'(?<![^\t;,| ])"[^"\t]*"')


def likely_delimiters(lines: Sequence[str], candidates: str = "\t;,|") -> list[str]:
    """The candidates, likeliest first: the one in most lines, and among equals the one that comes first in them.

    A tab is seldom part of a cell and a space often is, so once in half the lines they rank first and last.
    """
    lines = [_QUOTED_CELL.sub("_", line).strip(" \r\n") for line in lines]

    def rank(delimiter: str) -> tuple[bool, bool, bool, int, int]:
        positions = [line.index(delimiter) for line in lines if delimiter in line]
        is_usual = 2 * len(positions) >= len(lines)
        return not is_usual, not (is_usual and delimiter == "\t"), delimiter == " ", -len(positions), sum(positions)

    return sorted(candidates, key=rank)
