"""Text with its triggers marked, as HTML."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from polyevent.document import Document, Span, Trigger
from polyevent.languages import UNSPACED, base_language
from polyevent.report.rendering import environment, render, writable

RTL_LANGUAGES = {"ar", "arz", "ckb", "dv", "fa", "he", "ps", "sd", "syr", "ug", "ur", "yi"}
RTL_LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
LONGEST_WORD = 30


class Highlight(NamedTuple):
    trigger: Trigger
    role: str = ""  # gold, predicted or correct, where the two sides are shown together
    faint: bool = False  # only context


class TriggerLabel(NamedTuple):
    mark: Highlight
    quoted: bool  # the highlight alone does not show which words it names
    part: int  # from 1, among the trigger's fragments


class Piece(NamedTuple):
    text: str
    classes: str  # empty outside the triggers
    labels: list[TriggerLabel]  # those that follow it


def direction(text: str, lang: str | None) -> str:
    """By the language, or else most of the letters. A browser's `auto` goes by the first letter, often a name's."""
    if not RTL_LETTER.search(text):
        return "ltr"
    if base_language(lang or "") in RTL_LANGUAGES:
        return "rtl"
    return "rtl" if 2 * len(RTL_LETTER.findall(text)) > sum(map(str.isalpha, text)) else "ltr"


def marked(
    document: Document, marks: Sequence[Highlight] | None = None, window: Span | None = None, ellipses: bool = False
) -> Markup:
    """A paragraph of the text, or of the part in `window`, with these marks or else the document's own triggers."""
    text, (start, end) = document.text, window or (0, len(document.text))
    pieces = _pieces(text, [Highlight(t) for t in document.triggers or ()] if marks is None else marks, start, end)
    paragraph = environment.get_template("marks.html").module.paragraph  # type: ignore[attr-defined]
    cuts = (ellipses and start > 0, ellipses and end < len(text))
    return Markup(writable(paragraph(pieces, document.lang or "", direction(text[start:end], document.lang), *cuts)))


def notebook_html(document: Document) -> str:
    return str(render("notebook.html", document=document, marked=marked))


def _pieces(text: str, marks: Sequence[Highlight], start: int, end: int) -> Iterator[Piece]:
    """Cut at every edge, so that overlapping triggers need no nesting."""
    opening: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    labels: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    edges = {start, end}
    for number, mark in enumerate(marks):
        for part, span in enumerate(mark.trigger.spans, 1):
            left, right = (min(max(edge, start), end) for edge in span)
            opening[left].append((number, right))
            labels[_word_end(text, right, end)].append((number, part))
            edges |= {left, right}
    active: list[tuple[int, int]] = []
    crossed: set[int] = set()
    for left, right in pairwise([start, *sorted(edges | labels.keys())]):
        if left < right:
            active = [(number, stop) for number, stop in (*active, *opening[left]) if stop > left]
        here = [marks[number] for number, _ in active]
        if len(here) > 1 and len({mark.trigger.spans for mark in here}) > 1:
            crossed.update(number for number, _ in active)
        following = [
            TriggerLabel(marks[n], n in crossed or bool(marks[n].trigger.fragments), part) for n, part in labels[right]
        ]
        yield Piece(text[left:right], _classes(here), following)


def _classes(marks: list[Highlight]) -> str:
    if not (strong := [mark for mark in marks if not mark.faint]):
        return "faint" if marks else ""
    return "several" if len(strong) > 1 else strong[0].role or "tagged"


def _word_end(text: str, at: int, end: int) -> int:
    """Where a label can stand. Inside a word it would part joined letters, or a letter from its accent."""
    for position in range(at, min(at + LONGEST_WORD, end)):
        kind = unicodedata.category(text[position])[0]
        if kind != "M" and (kind != "L" or UNSPACED.match(text[position])):
            return position
    return min(at + LONGEST_WORD, end)
