"""The words of many texts as arrays. They are `segment`'s words, but each distinct one is looked at only once."""

import itertools
from collections.abc import Sequence, Sized
from typing import NamedTuple

import numpy as np
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from polyevent.detectors.examples import Divider, part_spans
from polyevent.document import Span
from polyevent.text.segment import piece_words
from polyevent.text.surrogates import encodable

Integers = NDArray[np.int64]


class Words(NamedTuple):
    forms: list[str]
    form_ids: Integers  # for each word, its place in `forms`
    document_ids: Integers  # its text's number
    starts: Integers  # its offset there


def distinct(items: Sequence[str]) -> tuple[list[str], Integers]:
    """Each item once, and every item's place among those."""
    places = dict(zip(dict.fromkeys(items), itertools.count()))
    return list(places), np.fromiter(map(places.__getitem__, items), np.int64, len(items))


def lengths_of(items: Sequence[Sized]) -> Integers:
    return np.fromiter(map(len, items), np.int64, len(items))


def firsts_of(lengths: Integers) -> Integers:
    return np.cumsum(lengths) - lengths


def ranges(firsts: Integers, lengths: Integers) -> Integers:
    """The ranges that start at `firsts`, one after another."""
    return np.repeat(firsts - firsts_of(lengths), lengths) + np.arange(lengths.sum())


def _spans(piece: str, lang: str, divider: Divider) -> list[Span]:
    spans = piece_words(piece, 0, lang)
    return list(part_spans(spans, [divider.parts(piece[a:b]) for a, b in spans])) if divider.pieces else spans


def words_of(texts: Sequence[str], lang: str, divider: Divider) -> Words:
    # ICU always breaks at a line end, so no text affects another.
    pieces, order = distinct(list(WordBreaker(encodable("\n".join(texts)), lang)))
    forms, counts, offsets = list(pieces), np.ones(len(pieces), dtype=np.int64), [0] * len(pieces)
    first_forms = np.arange(len(pieces))
    for number, piece in enumerate(pieces):
        if (divider.pieces or not piece.isalnum()) and (spans := _spans(piece, lang, divider)) != [(0, len(piece))]:
            first_forms[number], counts[number], forms[number] = len(forms), len(spans), ""
            forms += [piece[start:end] for start, end in spans]
            offsets += [start for start, _ in spans]
    form_ids = ranges(first_forms[order], counts[order])
    starts = (
        np.repeat(firsts_of(lengths_of(pieces)[order]), counts[order]) + np.array(offsets, dtype=np.int64)[form_ids]
    )
    openings = firsts_of(lengths_of(texts) + 1)
    document_ids = np.searchsorted(openings, starts, side="right") - 1
    return Words(forms, form_ids, document_ids, starts - openings[document_ids])
