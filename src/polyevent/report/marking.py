"""Text with its triggers marked, as HTML."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from markupsafe import Markup

from polyevent.document import Document, Span, Trigger
from polyevent.languages import UNSPACED, base_language
from polyevent.report.rendering import environment, render, writable
from polyevent.report.type_colours import css_class, type_styles

RTL_LANGUAGES = {"ar", "arz", "ckb", "dv", "fa", "he", "ps", "sd", "syr", "ug", "ur", "yi"}
RTL_LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
RTL_LANGUAGE_SHARE = 0.15  # of a paragraph's letters, past which it runs right to left if its document's language does
STRONG = ("L", "R", "AL")  # Unicode's bidirectional classes of letters
PARAGRAPH_END = re.compile(r"(?<![\n\r])(?:\r\n|[\n\r\x85\u2029])")  # empty lines go with the next paragraph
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
    end: int


class Paragraph(NamedTuple):
    direction: str
    pieces: list[tuple[Piece, str]]  # each with the bidirectional class that its labels take
    with_arguments: list[Trigger]


def direction(text: str, lang: str | None) -> str:
    """By the share of right-to-left letters. A browser's `auto` goes by the first letter, often a name's."""
    if not (count := len(RTL_LETTER.findall(text))):
        return "ltr"
    share = RTL_LANGUAGE_SHARE if base_language(lang or "") in RTL_LANGUAGES else 0.5
    return "rtl" if count > share * sum(map(str.isalpha, text)) else "ltr"


def marked(
    document: Document, marks: Sequence[Highlight] | None = None, window: Span | None = None, ellipses: bool = False
) -> Markup:
    """The text, or the part in `window`, with these marks or else the document's own triggers."""
    text, (start, end) = document.text, window or (0, len(document.text))
    marks = [Highlight(trigger) for trigger in document.triggers or ()] if marks is None else marks
    macro = environment.get_template("marks.html").module.marked_text  # type: ignore[attr-defined]
    cuts = (ellipses and start > 0, ellipses and end < len(text))
    return Markup(writable(macro(_paragraphs(document, marks, start, end), document.lang or "", *cuts)))


def tagged_html(documents: Iterable[Document], types: Iterable[str] = ()) -> str:
    """A fragment with its own styles, a legend that filters without a script, and the documents.

    Given all of a model's `types`, every fragment colours them alike, whichever of them its documents have.
    """
    documents = list(documents)
    counts = Counter(trigger.type for document in documents for trigger in document.triggers or ())
    styles = type_styles([*types, *counts])
    # Fragments on one page may colour a type differently, so each one's rules apply only within it.
    scope = css_class(repr(styles))
    shown = {name: styles[name] for name in sorted(counts)}
    return str(render("fragment.html", articles=map(article, documents), counts=counts, styles=shown, scope=scope))


def notebook_html(document: Document) -> str:
    return tagged_html([document])


def article(document: Document) -> Markup:
    """One document, as a list that a legend filters shows it."""
    macro = environment.get_template("marks.html").module.article  # type: ignore[attr-defined]
    return Markup(writable(macro(document, marked(document))))


def _paragraphs(document: Document, marks: Sequence[Highlight], start: int, end: int) -> Iterator[Paragraph]:
    text = document.text
    ends = [*(found.end() for found in PARAGRAPH_END.finditer(text, start, end)), end]
    is_bidirectional = bool(RTL_LETTER.search(text, start, end))
    for _, group in groupby(_pieces(text, marks, start, ends), lambda piece: bisect_left(ends, piece.end)):
        pieces = list(group)
        way = direction("".join(piece.text for piece in pieces), document.lang)
        # A label has no direction of its own, so at the end of a run of Arabic within Spanish, it would leave the run.
        # It takes the direction of the last letter before it.
        last, classes = "R" if way == "rtl" else "L", []
        for piece in pieces:
            if is_bidirectional:
                last = next((c for c in map(unicodedata.bidirectional, reversed(piece.text)) if c in STRONG), last)
            classes.append(last if is_bidirectional else "")
        labelled = (label.mark for piece in pieces for label in piece.labels if label.part == 1)
        with_arguments = [mark.trigger for mark in labelled if mark.trigger.arguments and not mark.role]
        yield Paragraph(way, list(zip(pieces, classes, strict=True)), with_arguments)


def _pieces(text: str, marks: Sequence[Highlight], start: int, ends: list[int]) -> Iterator[Piece]:
    """Cut at every edge and at the paragraphs' `ends`, so that overlapping triggers need no nesting."""
    opening: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    labels: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    edges, end = {start, *ends}, ends[-1]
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
        yield Piece(text[left:right], _classes(here), following, right)


def _classes(marks: list[Highlight]) -> str:
    if not (strong := [mark for mark in marks if not mark.faint]):
        return "faint" if marks else ""
    types = [css_class(mark.trigger.type) for mark in strong if not mark.role]
    return " ".join(filter(None, ["several" if len(strong) > 1 else strong[0].role, *types]))


def _word_end(text: str, at: int, end: int) -> int:
    """Where a label can stand. Inside a word it would part joined letters, or a letter from its accent."""
    for position in range(at, min(at + LONGEST_WORD, end)):
        kind = unicodedata.category(text[position])[0]
        if kind != "M" and (kind != "L" or UNSPACED.match(text[position])):
            return position
    return min(at + LONGEST_WORD, end)
