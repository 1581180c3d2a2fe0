"""Rows of text in columns."""

from collections.abc import Sequence
from unicodedata import east_asian_width


def align_columns(rows: Sequence[Sequence[str]], left: bool = False) -> str:
    """Names to the left and figures to the right, or with `left`, everything to the left."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = (" " * (width - display_width(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            cell + pad if left or not n else pad + cell for n, (cell, pad) in enumerate(zip(row, pads, strict=True))
        )
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def display_width(text: str) -> int:
    """In terminal columns, of which an East Asian character takes two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
