"""Swapping neighbouring words in translated text, which otherwise keeps the source's word order.

Where most noun phrases hold an event, as in clinical text, a model learns the trigger by its place: the last word of
"pelvic mass". It then takes the adjective in "masse pelvienne".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from polyevent.detectors.examples import Event, Example, RoleSpan

DENSE = 0.1  # the share of words in triggers from which a corpus is reordered
FUNCTION_SHARE = 0.003  # of the corpus: a word as frequent as this stays in its place
SWAP_RATE = 0.5


def movable_words(examples: Sequence[Example]) -> frozenset[str]:
    """The content words of a corpus with dense triggers, in lower case. Any other corpus has none."""
    counts = Counter(word.lower() for example in examples for word in example.words)
    if sum(bool(label.types) for example in examples for label in example.labels) < DENSE * counts.total():
        return frozenset()
    return frozenset(word for word, n in counts.items() if word.isalpha() and n < FUNCTION_SHARE * counts.total())


def reordered(example: Example, movable: frozenset[str], random: np.random.Generator) -> Example:
    """No swap divides a trigger or an argument, or reorders a trigger."""
    free = [word.lower() in movable for word in example.words]
    spans = [span for event in example.events for span in (event, *(event.arguments or ())) if span.last > span.first]
    edges = {edge for span in spans for edge in (span.first, span.last + 1)}
    for position, label in enumerate(example.labels):
        if label.continues:
            free[position - 1] = free[position] = False
    order = list(range(len(free)))
    for at in np.flatnonzero(random.random(len(free))[1:] < SWAP_RATE).tolist():
        if free[at] and free[at + 1] and at + 1 not in edges:
            order[at], order[at + 1], free[at + 1] = at + 1, at, False

    def moved(span: Event | RoleSpan) -> dict[str, int]:  # swaps are their own inverse
        return {"first": order[span.first], "last": order[span.first]} if span.first == span.last else {}

    events = tuple(
        event._replace(
            **moved(event), arguments=event.arguments and tuple(a._replace(**moved(a)) for a in event.arguments)
        )
        for event in example.events
    )
    is_chain = example.heads == list(range(len(order)))  # with no parser
    heads = example.heads if is_chain else [example.heads[at] and order[example.heads[at] - 1] + 1 for at in order]
    lists = {name: getattr(example, name) for name in ("words", "labels", "candidates", "tags")}
    return replace(example, heads=heads, events=events, **{k: v and [v[at] for at in order] for k, v in lists.items()})
