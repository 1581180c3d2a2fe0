"""How far an alignment's nearest neighbours can be taken for translations."""

import math
from typing import Any

# P@1 in percent. Languages that the encoder never saw reach the first through names and loan words alone.
NOISE, SOUND = 14.0, 20.0
CONFIDENCE = 1.64  # standard errors: one-sided 95%
MIN_VOCABULARY = 1000


def trust_of(figures: dict[str, Any], source_words: int, target_words: int) -> float:
    """From 0 to 1, as the lower confidence bound (Wilson's) of the measured P@1 goes from `NOISE` to `SOUND`.

    A tiny target vocabulary gets none: its test is easy, and most source words have no translation in it.
    """
    count = figures["test_words"]
    if not count or target_words < min(MIN_VOCABULARY, source_words / 2):
        return 0.0
    precision, square = figures["p_at_1"] / 100, CONFIDENCE**2 / count
    margin = math.sqrt(square * precision * (1 - precision) + square**2 / 4)
    lowest = 100 * (precision + square / 2 - margin) / (1 + square)
    return round(min(max((lowest - NOISE) / (SOUND - NOISE), 0.0), 1.0), 2)
