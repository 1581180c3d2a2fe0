"""What a detector makes of sentences. Nothing here needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import Example, batches_of

HELD_WORDS = 1 << 15  # whose states `predict` holds at once


class Reading(NamedTuple):
    """Of one sentence."""

    probabilities: Probabilities
    states: np.ndarray | None  # the reader's row for each word, or None if the sentence left the encoder early

    @classmethod
    def of_early_exit(cls, words: int, types: int) -> "Reading":
        no_event = np.eye(1, types + 1, dtype=np.float32).repeat(words, axis=0)
        return cls(Probabilities(no_event, np.zeros(words)), None)


class SentenceDetector(ABC):
    @abstractmethod
    def read(self, examples: Sequence[Example], threshold: float | None = None) -> list[Reading]:
        """`threshold` is the lowest that will be applied to them. With none, no sentence leaves early."""

    def predict(self, examples: Sequence[Example], threshold: float) -> list[Probabilities]:
        """As `read`, without the states."""
        found: dict[int, Probabilities] = {}
        for batch in batches_of(examples, HELD_WORDS):
            readings = self.read([examples[at] for at in batch], threshold)
            found.update(zip(batch, (reading.probabilities for reading in readings), strict=True))
        return [found[at] for at in range(len(examples))]
