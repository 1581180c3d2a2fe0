"""Telling hard-wrapped lines, which are joined, from headlines, each of which becomes a paragraph."""

import re
from collections.abc import Iterator
from itertools import pairwise

from polyevent.languages import UNSPACED_RANGES
from polyevent.text.rewritten import Replacement

PARAGRAPH_BREAK = "\n\n"
FULL = 0.85  # a wrapped line, with the next line's first word, reaches this share of the paragraph's width

_LINE = re.compile(r"\S(?:[^\n\r\v\f\x85\u2028\u2029]*\S)?")
_LINE_END = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_SENTENCE_END = re.compile(r"[.!?…。！？؟۔।॥።။។։][\"'”’“»)」』）]*$")
_UNSPACED = re.compile(f"[{UNSPACED_RANGES}\u3001-\u303f\uff01-\uff65]")
_THAI_OR_LAO = re.compile("[\u0e00-\u0eff]")  # with no full stops to show prose
_FIRST_WORD = re.compile(r"[\u3001-\u9fff]|\S{1,20}")
_BROKEN_WORD = re.compile(r"[^\s\d-][-\u2010]$")


def line_breaks(text: str) -> Iterator[Replacement]:
    """For the space between each two lines: nothing, one space or `PARAGRAPH_BREAK`."""
    paragraph: list[re.Match[str]] = []
    for line in _LINE.finditer(text):
        if paragraph:
            gap = text[paragraph[-1].end() : line.start()]
            if "\u2029" in gap or len(_LINE_END.findall(gap)) > 1:
                yield from _inside(paragraph)
                yield paragraph[-1].end(), line.start(), PARAGRAPH_BREAK
                paragraph = []
        paragraph.append(line)
    yield from _inside(paragraph)


def _inside(paragraph: list[re.Match[str]]) -> Iterator[Replacement]:
    if len(paragraph) < 2:
        return
    lines = [line[0] for line in paragraph]
    width = max(map(len, lines))
    full = [len(line) + 1 + len(_FIRST_WORD.findall(after[:20])[0]) >= FULL * width for line, after in pairwise(lines)]
    ended = [bool(_SENTENCE_END.search(line[-5:])) for line in lines]
    lower = [line[0].islower() and not line[1:2].isupper() for line in lines]  # not iPhone
    # Headlines lack full stops, start alike and differ in length.
    is_prose = any(ended) or (any(lower) and not lower[0])
    # Many programs wrap only at spaces, even in Chinese and Thai, and cut a longer phrase at the width.
    reaches = [len(line) + 1 + len(after.split(None, 1)[0]) for line, after in pairwise(lines)]
    if ended[-1] and "。" in lines[-1]:
        first = 1 if _UNSPACED.match(lines[0][-1]) else 0  # a headline, unless a space could have followed it
        full[first:] = [reach >= FULL * width for reach in reaches[first:]]
    if _THAI_OR_LAO.search(lines[0]) and len(lines) > 2 and min(reaches) > width:
        is_wrapped, full = True, [True] * len(full)
    elif is_prose:
        fitting = [is_full or end for is_full, end in zip(full, ended, strict=False)][1:]  # the first may be a headline
        is_wrapped = sum(fitting) >= 0.7 * len(fitting)
        is_wrapped &= ended[-1] or any(lower) or len(lines) > 3
    else:
        is_wrapped = len(lines) > 2 and all(full) and not all(line[0].istitle() for line in lines)
    for number, (line, after) in enumerate(pairwise(lines)):
        start, end = paragraph[number].end(), paragraph[number + 1].start()
        if any(0 < line.count(mark) == after.count(mark) for mark in "\t|") and not any(ended):
            yield start, end, PARAGRAPH_BREAK  # rows of a table
        elif line[-1] == "-" and after.startswith(("und ", "oder ")):  # Ein- und Ausreise
            yield start, end, " "
        elif _BROKEN_WORD.search(line[-2:]) and after[0].isalpha():
            is_compound = after[0].isupper() and not line[-2].isupper()
            yield start - (not is_compound), end, ""
        elif (is_wrapped and full[number]) or (is_prose and lower[number + 1]) or line[-1] in ",，、،":
            yield start, end, "" if _UNSPACED.match(line[-1]) or _UNSPACED.match(after) else " "
        else:
            yield start, end, PARAGRAPH_BREAK
