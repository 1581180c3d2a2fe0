"""Sentences and words without a model, from sentencex and ICU."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import sentencex
from icu4py.breakers import SentenceBreaker, WordBreaker

from polyevent.document import Span
from polyevent.languages import base_language
from polyevent.text.script import unspaced
from polyevent.text.surrogates import encodable

MAX_TOKENS = 200  # in a sentence: a parser's work grows with the square of the length
PASSAGE = 20_000  # characters that sentencex is given at once: unclosed quotes take it more than linear time

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_NON_SPACE = re.compile(r"\S+")
# ICU keeps a word whole across an apostrophe, which would hide the noun in "attack's" and "l'attaque".
_POSSESSIVE = re.compile(r"\S+(?=['’][sS]$)|\S+")
_ELISION = re.compile(r"[^\s'’]+['’]?|\S")
_ELIDING = {"ca", "fr", "it"}
# Full stops that sentencex takes for a sentence's end: after an ordinal number, and after an Indic title or initial.
_ORDINAL = re.compile(r"(?<!\S)\d{1,3}\. +$")
_VERB_LAST = {"az", "tr"}  # a sentence hardly ever ends in a number
_INDIC_TITLE = re.compile(
    r"(?<![^\s.(])(?:डॉ|डा|प्रो|श्री|सौ|पं|स्व|कु|मो|रु"
    r"|ए|बी|सी|डी|एफ|जी|एच|जे|के|एल|एम|एन|पी|आर|एस|टी|वी|ডা|ডাঃ|ড|মো|ਡਾ|ડૉ|ડો|ಡಾ|డా|ഡോ)\. *$"
)


def _sentence_starts(text: str, lang: str) -> list[int]:
    """sentencex knows each language's abbreviations. Scripts without spaces have none, and ICU splits them better."""
    if unspaced(lang):
        starts = set(accumulate(map(len, SentenceBreaker(text, lang))))
    else:
        starts = {found["start_index"] for found in sentencex.get_sentence_boundaries(base_language(lang), text)}
        starts = {start for start in starts if not (start and _goes_on(text, start, lang))}
    return sorted({0} | starts - {len(text)})


def _goes_on(text: str, start: int, lang: str) -> bool:
    before = max(start - 10, 0)
    if _ORDINAL.search(text, before, start):
        return base_language(lang) in _VERB_LAST or text[start : start + 1].islower()
    return bool(_INDIC_TITLE.search(text, before, start))


def passage_spans(text: str, lang: str, limit: int) -> Iterator[Span]:
    """Cover `text` with paragraphs. One over `limit` is cut at an end of sentence, or else at a space."""
    start = 0
    for end in [*(blank.end() for blank in _BLANK_LINE.finditer(text)), len(text)]:
        while end - start > limit:
            window = text[start : start + limit]
            spaces = (at for at in range(limit - 1, 0, -1) if window[at].isspace())
            size = _sentence_starts(window, lang)[-1] or next(spaces, limit)
            yield start, start + size
            start += size
        yield start, end
        start = end


def piece_words(piece: str, start: int, lang: str) -> list[Span]:
    """The words in what lies between two of ICU's breaks, the first of which is at `start`."""
    parts = _ELISION if base_language(lang) in _ELIDING else _POSSESSIVE
    found = (part for word in _NON_SPACE.finditer(piece) for part in parts.finditer(piece, *word.span()))
    return [(start + part.start(), start + part.end()) for part in found]


def _words(text: str, start: int, end: int, lang: str) -> list[Span]:
    spans = []
    for piece in WordBreaker(text[start:end], lang):  # its own offsets count UTF-16 units
        stop = start + len(piece)
        if piece.isalnum():
            spans.append((start, stop))
        elif piece != " ":
            spans += piece_words(piece, start, lang)
        start = stop
    return spans


def cut_long(spans: Sequence[Span], text: str) -> Iterator[slice]:
    """Divide a sentence's tokens into runs of at most `MAX_TOKENS`, after punctuation if the second half has any."""
    first = 0
    while len(spans) - first > MAX_TOKENS:
        limit = min(first + MAX_TOKENS, len(spans) - MAX_TOKENS // 4)  # leaves the last words some context
        stops = range(limit, limit - MAX_TOKENS // 2, -1)
        stop = next((stop for stop in stops if _closes(text[spans[stop - 1][1] - 1])), limit)
        yield slice(first, stop)
        first = stop
    if spans:
        yield slice(first, len(spans))


def _closes(character: str) -> bool:
    return unicodedata.category(character) in ("Po", "Pe", "Pf")


def sentence_spans(text: str, lang: str) -> Iterator[Span]:
    """Cover an `encodable` text with sentences."""
    for first, last in passage_spans(text, lang, PASSAGE):
        yield from pairwise([*(first + start for start in _sentence_starts(text[first:last], lang)), last])


def segment(text: str, lang: str) -> Iterator[list[Span]]:
    """Each sentence's tokens. Every character but space is in exactly one."""
    text = encodable(text)
    for start, end in sentence_spans(text, lang):
        spans = _words(text, start, end, lang)
        for run in cut_long(spans, text):
            yield spans[run]
