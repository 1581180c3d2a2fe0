"""Character offsets: other ways of counting them, and where words begin and end."""

import math
import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from polyevent.languages import UNSPACED_RANGES

Spans = Sequence[tuple[int, int]]

_WHOLE = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?\s*")
_ANY_EDGE = re.compile(f"[{UNSPACED_RANGES}\uac00-\ud7af]")  # Korean joins particles to the word before
ASTRAL = "[\U00010000-\U0010ffff]"  # the characters that take two UTF-16 units


def whole_number(value: object) -> int | None:
    """An offset, also as pandas and spreadsheets write one: 12.0, or "12"."""
    match = _WHOLE.fullmatch(str(value))
    return int(match[1]) if match else None


def finite_number(value: object) -> float | None:
    """A score, also with a decimal comma."""
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def covered(text: str, spans: Spans) -> str:
    return " ".join(text[start:end] for start, end in spans)


@dataclass
class Recount:
    """Converts offsets in which each match of `pattern` counts `width(match)` to code points."""

    text: str
    pattern: str
    width: Callable[[str], int]
    strict: bool = True  # an offset inside a match becomes -1, and not the match's start

    @cached_property
    def _edges(self) -> tuple[Sequence[int], Sequence[int]]:
        """Where each match starts and ends, as counted and in code points."""
        counted, true = array("q", [0]), array("q", [0])
        for match in re.finditer(self.pattern, self.text):
            start = counted[-1] + match.start() - true[-1]
            counted.extend((start, start + self.width(match[0])))
            true.extend(match.span())
        return counted, true

    def offset(self, offset: int) -> int:
        counted, true = self._edges
        edge = bisect_right(counted, offset) - 1
        if edge % 2 and offset > counted[edge]:
            return -1 if self.strict else true[edge]
        return true[edge] + offset - counted[edge]

    def __call__(self, spans: Spans) -> Spans:
        return [(self.offset(start), self.offset(end)) for start, end in spans]


def from_utf16(text: str) -> Recount:
    return Recount(text, ASTRAL, lambda _: 2, strict=False)


class Miscount(NamedTuple):
    question: str
    remedy: str = ""  # where the question does not give it


UTF16 = Miscount("Were the offsets counted in UTF-16 units? If so, declare that (--utf16).")
BYTES = Miscount("Were the offsets counted in bytes?", "Count characters: len(text.encode()[:offset].decode()).")
CRLF_AS_ONE = Miscount(
    "Were the offsets counted with each CRLF line end as one character?", "Change the texts' line ends to LF."
)
LF_AS_TWO = Miscount("Were the offsets counted when the text had CRLF line ends?", "Change the line ends back to CRLF.")
END_INCLUDED = Miscount("Is the end included? It must be one past the last character.", "Add 1 to every end.")
FROM_ONE = Miscount(
    "Were the offsets counted from 1, or with a BOM? They must start at 0.", "Subtract 1 from every start and end."
)
FROM_ONE_END_INCLUDED = Miscount(
    "Were the offsets counted from 1, with the end included? They must start at 0.", "Subtract 1 from every start."
)

Corrections = dict[Miscount, Callable[[Spans], Spans]]


def corrections(text: str) -> Corrections:
    """What would undo each way of miscounting in one text."""

    def shift(left: int, right: int) -> Callable[[Spans], Spans]:
        return lambda spans: [(start + left, end + right) for start, end in spans]

    return {
        UTF16: from_utf16(text),
        BYTES: Recount(text, "[^\x00-\x7f]", lambda letter: len(letter.encode(errors="replace"))),
        CRLF_AS_ONE: Recount(text, "\r\n", lambda _: 1),
        END_INCLUDED: shift(0, 1),
        FROM_ONE: shift(-1, -1),
        FROM_ONE_END_INCLUDED: shift(-1, 0),
        LF_AS_TWO: Recount(text, "(?<!\r)\n", lambda _: 2),
    }


def likely_cause(text: str, spans: Spans, quoted: str | None) -> str:
    """The way of counting under which `spans` would hold `quoted`, or else whole words, as a question to the user."""
    for miscount, correct in corrections(text).items():
        moved = correct(spans)
        if is_whole_words(text, moved) if quoted is None else covered(text, moved) == quoted:
            return miscount.question
    return "Correct the offsets: they count code points from 0, end excluded."


def _is_letter(character: str) -> bool:
    """A vowel sign or a combining accent is part of its word."""
    return character.isalnum() or (character != "" and unicodedata.category(character)[0] == "M")


def _cuts_word(text: str, offset: int) -> bool:
    pair = text[max(offset - 1, 0) : offset + 1]
    return len(pair) == 2 and all(map(_is_letter, pair)) and not _ANY_EDGE.search(pair)


def is_whole_words(text: str, spans: Spans) -> bool:
    """Whether each span begins and ends at the edge of a word. Without spaces, any letter may be at one."""
    return all(
        0 <= start < end <= len(text)
        and _is_letter(text[start])
        and _is_letter(text[end - 1])
        and not (_cuts_word(text, start) or _cuts_word(text, end))
        for start, end in spans
    )


def occurrences(text: str, words: str) -> Spans:
    """Where `words` stand whole in the text: in the letter case given, or failing that in any."""
    found: Spans = []
    forms = {r"\s+".join(map(re.escape, unicodedata.normalize(form, words).split())) for form in ("NFC", "NFD")}
    pattern = re.sub("['’]", "['’]", "|".join(forms))
    for flags in (re.NOFLAG, re.IGNORECASE):
        spans = (match.span() for match in re.finditer(pattern, text, flags))
        if found := [(start, end) for start, end in spans if not (_cuts_word(text, start) or _cuts_word(text, end))]:
            break
    return found
