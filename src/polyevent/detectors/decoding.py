"""From each word's probabilities to triggers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from polyevent.detectors.examples import NO_EVENT, Example, Label
from polyevent.detectors.network import Probabilities
from polyevent.document import Trigger

SECOND_TYPE_RATIO = 0.4  # of the best type's probability: two types share one softmax, so each has about half


@dataclass(frozen=True)
class Decoder:
    types: Sequence[str]
    threshold: float  # on the probability of any event
    several_types: bool = False  # whether the training data gives one span several types

    def runs(self, probabilities: Probabilities) -> Iterator[tuple[int, int, dict[str, float]]]:
        """Each trigger's first word, the word after its last, and its types with their scores."""
        events = probabilities.types[:, 1:]
        runs: list[list[int]] = []
        for word in np.flatnonzero(1 - probabilities.types[:, 0] >= self.threshold).tolist():
            adjacent = runs and runs[-1][1] == word and events[word].argmax() == events[word - 1].argmax()
            if adjacent and probabilities.continues[word] >= 0.5:
                runs[-1][1] += 1
            else:
                runs.append([word, word + 1])
        for first, stop in runs:
            scores = events[first:stop].mean(axis=0)
            kept = (
                np.flatnonzero(scores >= SECOND_TYPE_RATIO * scores.max()) if self.several_types else [scores.argmax()]
            )
            yield first, stop, {self.types[int(kind)]: round(float(scores[kind]), 3) for kind in kept}

    def triggers(self, text: str, example: Example, probabilities: Probabilities) -> Iterator[Trigger]:
        for first, stop, scores in self.runs(probabilities):
            start, end = example.spans[first][0], example.spans[stop - 1][1]
            yield from (Trigger(start, end, text[start:end], name, score) for name, score in scores.items())

    def labels(self, probabilities: Probabilities) -> list[Label]:
        labels = [NO_EVENT] * len(probabilities.types)
        for first, stop, scores in self.runs(probabilities):
            labels[first:stop] = [Label(tuple(scores), word > first) for word in range(first, stop)]
        return labels
