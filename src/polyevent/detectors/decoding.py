"""From each word's probabilities to triggers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from polyevent.detectors.examples import Example
from polyevent.detectors.network import Probabilities
from polyevent.document import Trigger
from polyevent.lexicon.vectors import Matrix

SECOND_TYPE_RATIO = 0.4  # of the best type's probability: two types share one softmax, so each has about half
SPILL_RATIO = 0.8  # beside a surer word of the same trigger, a word below this share of its probability is only spill
SEPARATORS = frozenset(".,;:()[]。，、；：（）")


@dataclass(frozen=True)
class Decoder:
    types: Sequence[str]
    threshold: float  # on the probability of any event
    several_types: bool = False  # whether the training data gives one span several types

    def _runs(self, example: Example, probabilities: Probabilities) -> Iterator[tuple[int, int, dict[str, float]]]:
        """Each trigger's first word, the word after its last, and its types with their scores."""
        events = _off_punctuation(example, probabilities.types[:, 1:])
        sureness = events.sum(axis=1)
        runs: list[list[int]] = []
        for word in np.flatnonzero(sureness >= self.threshold).tolist():
            adjacent = runs and runs[-1][1] == word and events[word].argmax() == events[word - 1].argmax()
            if adjacent and probabilities.continues[word] >= 0.5:
                runs[-1][1] += 1
            else:
                runs.append([word, word + 1])
        for start, end in runs:
            sure = start + np.flatnonzero(sureness[start:end] >= SPILL_RATIO * sureness[start:end].max())
            first, stop = int(sure[0]), int(sure[-1]) + 1
            scores = events[first:stop].mean(axis=0)
            kept = (
                np.flatnonzero(scores >= SECOND_TYPE_RATIO * scores.max()) if self.several_types else [scores.argmax()]
            )
            yield first, stop, {self.types[int(kind)]: round(float(scores[kind]), 3) for kind in kept}

    def triggers(self, text: str, example: Example, probabilities: Probabilities) -> Iterator[Trigger]:
        for first, stop, scores in self._runs(example, probabilities):
            start, end = example.spans[first][0], example.spans[stop - 1][1]
            yield from (Trigger(start, end, text[start:end], name, score) for name, score in scores.items())


def _off_punctuation(example: Example, events: Matrix) -> Matrix:
    """Separators are not triggers. A full stop inside a sentence is an abbreviation's, and speaks for that word."""
    events = events.copy()
    for position in (position for position, word in enumerate(example.words) if word in SEPARATORS):
        inner = 0 < position < len(example.words) - 1
        if inner and example.words[position] == "." and example.words[position - 1].isalpha():
            events[position - 1] = max(events[position - 1], events[position], key=np.sum)
            if example.spans[position][0] == example.spans[position - 1][1]:
                continue
        events[position] = 0
    return events
