"""What a detector makes of sentences. Nothing here needs torch."""

from typing import NamedTuple

import numpy as np

from polyevent.detectors.decoding import Probabilities


class Reading(NamedTuple):
    """Of one sentence."""

    probabilities: Probabilities
    states: np.ndarray | None  # the reader's row for each word, or None if the sentence left the encoder early
