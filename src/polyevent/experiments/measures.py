"""The form of an extra measure's figure."""

from typing import NamedTuple


class Figure(NamedTuple):
    language: str
    measure: str
    value: float | None  # None where it could not be measured, which the note explains
    words: int | None = None
    note: str | None = None
