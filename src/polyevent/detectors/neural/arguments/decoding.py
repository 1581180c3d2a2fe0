"""From one event's logits to its arguments' words and its attributes' values."""

from collections.abc import Iterator, Mapping

import numpy as np

from polyevent.detectors.neural.arguments.inventory import ABSENT
from polyevent.detectors.neural.arguments.layers import softmax

THRESHOLD = 0.4  # on the probability that a word has any role
FADING = 0.5  # how far a drop in the role's probability counts as an edge
MAX_BOOST = 3.0  # of a rare value's odds


def argument_spans(role_logits: np.ndarray, edge_logits: np.ndarray) -> Iterator[tuple[int, int, int, float]]:
    """Each argument's first and last word, its role's number and its probability. No two overlap.

    An argument grows from its surest word to its likeliest edges. Doubt about its role, which is usual in a language
    without labels, therefore does not break it into pieces.
    """
    roles, edges = softmax(role_logits)[:, 1:], (1 + np.tanh(edge_logits / 2)) / 2
    any_role, best = roles.sum(axis=1), roles.argmax(axis=1)
    free, spent = np.ones(len(roles), dtype=bool), any_role < THRESHOLD
    for peak in np.argsort(-any_role, kind="stable").tolist():
        if spent[peak]:
            continue
        role = int(best[peak])
        support = free * np.minimum(roles[:, role] / roles[peak, role], 1) ** FADING
        first = peak - _reach(edges[peak::-1, 0], support[peak::-1])
        last = peak + _reach(edges[peak:, 1], support[peak:])
        free[first : last + 1], spent[first : last + 1] = False, True
        for beyond in (range(first - 1, -1, -1), range(last + 1, len(roles))):  # spill is no further argument
            for position in beyond:
                if spent[position] or best[position] != role:
                    break
                spent[position] = True
        yield first, last, role, float(any_role[peak])


def _reach(stops: np.ndarray, support: np.ndarray) -> int:
    """The likeliest number of steps from the first word, given each word's chance of being the edge."""
    goes_on = (1 - stops) * np.append(support[1:], 0)
    return int((np.cumprod(np.append(1, goes_on[:-1])) * (1 - goes_on)).argmax())


def attribute_values(logits: np.ndarray, counts: Mapping[str, Mapping[str, int]]) -> dict[str, str]:
    """A rare value, such as a negation, is favoured by the root of its rarity, or it would too often be missed."""
    found, start = {}, 0
    for name, values in counts.items():
        times = np.array(list(values.values()))
        boosts = np.minimum(np.sqrt(times.max() / times), MAX_BOOST)
        value = list(values)[(logits[start : (start := start + len(values))] + np.log(boosts)).argmax()]
        if value != ABSENT:
            found[name] = value
    return found
