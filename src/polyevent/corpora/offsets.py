"""Other ways of counting characters: converting from them, and recognising them behind a wrong span."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property

Spans = Sequence[tuple[int, int]]

_WHOLE = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?\s*")
ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def whole_number(value: object) -> int | None:
    """An offset, also as pandas and spreadsheets write one: 12.0, or "12"."""
    match = _WHOLE.fullmatch(str(value))
    return int(match[1]) if match else None


def covered(text: str, spans: Spans) -> str:
    return " ".join(text[start:end] for start, end in spans)


class Utf16:
    """Converts UTF-16 offsets into one text to code points."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def pairs(self) -> list[int]:
        """The UTF-16 offset of each surrogate pair."""
        return [match.start() + count for count, match in enumerate(ASTRAL.finditer(self._text))]

    def __call__(self, spans: Spans) -> Spans:
        return [(start - bisect_left(self.pairs, start), end - bisect_left(self.pairs, end)) for start, end in spans]


UTF16_CAUSE = "Were the offsets counted in UTF-16 units? If so, declare that (--utf16)."


def likely_cause(text: str, spans: Spans, quoted: str) -> str:
    """The way of counting under which `spans` would hold `quoted`, as a question to the user."""

    def in_bytes() -> str:
        data = text.encode()
        return " ".join(data[start:end].decode(errors="replace") for start, end in spans)

    def shifted(left: int, right: int) -> str:
        return covered(text, [(start + left, end + right) for start, end in spans])

    lf = text.replace("\r\n", "\n")
    causes: dict[str, Callable[[], str]] = {
        UTF16_CAUSE: lambda: covered(text, Utf16(text)(spans)),
        "Were the offsets counted in bytes?": in_bytes,
        "Were the offsets counted with each CRLF line end as one character?": lambda: covered(lf, spans),
        "Is the end included? It must be one past the last character.": lambda: shifted(0, 1),
        "Were the offsets counted from 1, or with a BOM? They must start at 0.": lambda: shifted(-1, -1),
        "Were the offsets counted from 1, with the end included? They must start at 0.": lambda: shifted(-1, 0),
        "Were the offsets counted when the text had CRLF line ends?": lambda: covered(lf.replace("\n", "\r\n"), spans),
    }
    fallback = "Correct the offsets: they count code points from 0, end excluded."
    return next((cause for cause, found in causes.items() if found() == quoted), fallback)


def is_whole_words(text: str, spans: Spans) -> bool:
    """Whether each span begins and ends at the edge of a word."""
    return all(
        end <= len(text)
        and text[start : start + 1].isalnum()
        and text[end - 1 : end].isalnum()
        and not text[max(start - 1, 0) : start].isalnum()
        and not text[end : end + 1].isalnum()
        for start, end in spans
    )
