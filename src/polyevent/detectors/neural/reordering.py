"""Swapping neighbouring words in translated text, which otherwise keeps the source's word order.

Where most noun phrases hold an event, as in clinical text, a model learns the trigger by its place: the last word of
"pelvic mass". It then takes the adjective in "masse pelvienne".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from polyevent.detectors.examples import Event, Example, RoleSpan

DENSE = 0.1  # the share of words in triggers from which a corpus is reordered
FUNCTION_SHARE = 0.003  # of the corpus: a word as frequent as this stays in its place
SWAP_RATE = 0.5

Words = TypeVar("Words", Event, RoleSpan)
Value = TypeVar("Value")


def movable_words(examples: Sequence[Example]) -> frozenset[str]:
    """The content words of a corpus with dense triggers, in lower case. Any other corpus has none."""
    counts = Counter(word.lower() for example in examples for word in example.words)
    if sum(bool(label.types) for example in examples for label in example.labels) < DENSE * counts.total():
        return frozenset()
    return frozenset(word for word, n in counts.items() if word.isalpha() and n < FUNCTION_SHARE * counts.total())


def reordered(example: Example, movable: frozenset[str], random: np.random.Generator) -> Example:
    """No swap divides a trigger or an argument, or reorders a trigger."""
    free = [word.lower() in movable for word in example.words]
    spans = [(event.first, event.last) for event in example.events]
    spans += [(first, last) for event in example.events for first, last, _ in event.arguments or ()]
    edges = {edge for first, last in spans if last > first for edge in (first, last + 1)}
    for position, label in enumerate(example.labels):
        if label.continues:
            free[position - 1] = free[position] = False
    order = list(range(len(free)))
    for at in np.flatnonzero(random.random(len(free))[1:] < SWAP_RATE).tolist():
        if free[at] and free[at + 1] and at + 1 not in edges:
            order[at], order[at + 1], free[at + 1] = at + 1, at, False

    def moved(span: Words) -> Words:  # swaps are their own inverse
        return span._replace(first=order[span.first], last=order[span.last]) if span.first == span.last else span

    def in_order(values: list[Value]) -> list[Value]:
        return values and [values[at] for at in order]

    is_chain = example.heads == list(range(len(order)))  # with no parser
    return replace(
        example,
        words=in_order(example.words),
        heads=example.heads if is_chain else [head and order[head - 1] + 1 for head in in_order(example.heads)],
        labels=in_order(example.labels),
        candidates=in_order(example.candidates),
        tags=in_order(example.tags),
        events=tuple(
            moved(e)._replace(arguments=e.arguments and tuple(map(moved, e.arguments))) for e in example.events
        ),
    )
