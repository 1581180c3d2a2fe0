"""A decision threshold for each language, set without its labels."""

from collections.abc import Sequence

import numpy as np

from polyevent.detectors.examples import Example
from polyevent.detectors.network import Probabilities

LOWEST, HIGHEST = 0.05, 0.5


def trigger_rate(examples: Sequence[Example]) -> float:
    """The share of words that are in a trigger."""
    labels = [label for example in examples for label in example.labels]
    return sum(bool(label.types) for label in labels) / max(len(labels), 1)


def matching_threshold(found: Sequence[Probabilities], rate: float) -> float:
    """The threshold at which this text has `rate` triggers a word."""
    if not found:
        return HIGHEST
    events = 1 - np.concatenate([sentence.types[:, 0] for sentence in found])
    return round(float(np.clip(np.quantile(events, 1 - rate), LOWEST, HIGHEST)), 3)
