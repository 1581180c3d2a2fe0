"""When a sentence leaves the encoder early: once no word's exit logit comes near the threshold's."""

from collections.abc import Sequence

import numpy as np

from polyevent.detectors.decoding import logit

# By the share of the layers passed: how far below the threshold's logit a sentence's likeliest word may be, to go on.
MARGINS = {0.25: 2.6, 0.6: 1.8}
SHORT_WORDS = 8  # a sentence of no more words never leaves: it costs little, and the exits misjudge such ones


def exit_floors(depths: Sequence[int], threshold: float | None) -> np.ndarray:
    """For the exit after each of these numbers of layers, the logit that some word must pass."""
    if threshold is None or not depths:
        return np.full(len(depths), -np.inf)
    margins = np.interp(np.array(depths) / (max(depths) + 1), list(MARGINS), list(MARGINS.values()))
    return logit(min(threshold, 0.5)) - margins


def leaves(logits: np.ndarray, floors: np.ndarray) -> bool:
    """`logits` has a row for each word of one sentence, and a column for each of the `floors`."""
    return len(logits) > SHORT_WORDS and bool((logits.max(axis=0) <= floors).any())
