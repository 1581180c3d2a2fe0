"""Syntactic words, and how they merge into the surface tokens that the rest of Polyevent sees."""

from collections.abc import Sequence
from typing import NamedTuple

from polyevent.document import Sentence, Span, Token


class Word(NamedTuple):
    form: str
    lemma: str | None
    upos: str
    head: int
    deprel: str


def depth(words: Sequence[Word], position: int) -> int | None:
    """The number of arcs from the root to a word, or None if its heads run in a cycle."""
    for steps in range(len(words) + 1):
        if position == 0:
            return steps
        position = words[position - 1].head
    return None


def merge(words: Sequence[Word], sizes: Sequence[int], spans: Sequence[Span]) -> Sentence:
    """One token for each run of `sizes` words. It takes after its word nearest the root, so no cycle can form."""
    token_of = [0, *(number for number, size in enumerate(sizes, 1) for _ in range(size))]
    tokens, first = [], 1
    for size, (start, end) in zip(sizes, spans, strict=True):
        chosen = first if size == 1 else min(range(first, first + size), key=lambda at: depth(words, at) or 0)
        word = words[chosen - 1]
        tokens.append(Token(start, end, word.lemma, word.upos or None, token_of[word.head], word.deprel or None))
        first += size
    return tuple(tokens)
