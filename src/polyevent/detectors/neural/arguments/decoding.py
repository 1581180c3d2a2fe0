"""From one event's logits to its arguments' words and its attributes' values."""

from collections.abc import Iterator, Mapping

import numpy as np

from polyevent.compute.activations import sigmoid, softmax
from polyevent.detectors.neural.arguments.inventory import ABSENT

# On the probability that a word has any role. A model is less sure in a language whose arguments it has not seen.
LABELLED_THRESHOLD, TRANSFER_THRESHOLD = 0.5, 0.3
SPILL_RATIO = 0.15  # of the surest word's probability: a neighbour with this much of the same role is taken in
MAX_BOOST = 3.0  # of a rare value's odds


def argument_spans(
    role_logits: np.ndarray, edge_logits: np.ndarray, threshold: float
) -> Iterator[tuple[int, int, int, float]]:
    """Each argument's first and last word, its role's number and its probability. No two overlap.

    An argument grows from its surest word to its likeliest edges, and then over neighbours of the same role. Doubt
    about its role or its edges, which is usual in a language without labels, therefore does not break it into pieces.
    """
    roles, edges = softmax(role_logits)[:, 1:], sigmoid(edge_logits)
    any_role, best = roles.sum(axis=1), roles.argmax(axis=1)
    free = np.ones(len(roles), dtype=bool)
    for peak in np.argsort(-any_role, kind="stable").tolist():
        if any_role[peak] < threshold or not free[peak]:
            continue
        role = int(best[peak])
        spill = free & (best == role) & (roles[:, role] >= SPILL_RATIO * roles[peak, role])
        first = peak - _reach(edges[peak::-1, 0], free[peak::-1], spill[peak::-1])
        last = peak + _reach(edges[peak:, 1], free[peak:], spill[peak:])
        free[first : last + 1] = False
        yield first, last, role, float(any_role[peak])


def _reach(stops: np.ndarray, free: np.ndarray, spill: np.ndarray) -> int:
    """The number of steps from the first word to the edge, given each word's chance of being it."""
    goes_on = (1 - stops) * np.append(free[1:], 0)
    likeliest = (np.cumprod(np.append(1, goes_on[:-1])) * (1 - goes_on)).argmax()
    return int(likeliest + np.append(spill[likeliest + 1 :], False).argmin())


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
