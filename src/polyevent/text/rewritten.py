"""A rewritten text whose offsets lead back to the original."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import NamedTuple

from polyevent.document import Span

Replacement = tuple[int, int, str]  # a span, and what takes its place


class Edit(NamedTuple):
    start: int
    end: int
    old_start: int
    old_end: int


class Rewritten(NamedTuple):
    text: str
    steps: tuple[list[Edit], ...] = ()  # the last step first

    def replace(self, replacements: Iterable[Replacement]) -> "Rewritten":
        """The replacements come in order, and do not overlap."""
        parts, edits, copied, length = [], [], 0, 0
        for start, end, new in replacements:
            parts += [self.text[copied:start], new]
            length += start - copied + len(new)
            if len(new) != 1 or end - start != 1:
                edits.append(Edit(length - len(new), length, start, end))
            copied = end
        return Rewritten("".join(parts) + self.text[copied:], (edits, *self.steps)) if parts else self

    def substitute(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> "Rewritten":
        if not pattern.search(self.text):
            return self
        return self.replace((*match.span(), new(match)) for match in pattern.finditer(self.text))

    def inverse(self, original: str) -> "Rewritten":
        """The original as if it were rewritten from this text, so that its `original_span` leads into this text."""
        steps = ([Edit(edit.old_start, edit.old_end, edit.start, edit.end) for edit in edits] for edits in self.steps)
        return Rewritten(original, tuple(steps)[::-1])

    def original_span(self, start: int, end: int) -> Span:
        """Covers each replacement that the span touches, but not what was deleted at its edges."""
        for edits in self.steps:
            if count := bisect_right(edits, start, key=attrgetter("start")):
                edit = edits[count - 1]
                start = edit.old_start if start < edit.end else start - edit.end + edit.old_end
            if count := bisect_left(edits, end, key=attrgetter("start")):
                edit = edits[count - 1]
                end = max(end - edit.end, 0) + edit.old_end
        return start, end
