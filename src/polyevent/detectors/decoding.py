"""From each word's probabilities to triggers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polyevent.detectors.examples import Example
from polyevent.document import Trigger

SECOND_TYPE_RATIO = 0.4  # of the best type's probability: two types share one softmax, so each has about half
SPILL_RATIO = 0.8  # beside a surer word of the same trigger, a word below this share of its probability is only spill
SEPARATORS = frozenset(".,;:()[]。，、；：（）،؛۔।॥։።፣")


class Probabilities(NamedTuple):
    """For each word of one sentence."""

    types: np.ndarray  # column 0 is no event
    continues: np.ndarray  # that the word, given an event like its neighbour's, extends that trigger


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def trigger_score(probability: float, threshold: float) -> float:
    """Rounded down, so that a score reaches a threshold of up to three decimals exactly when the probability does."""
    return min(max(math.floor(probability * 1000) / 1000, threshold), 1.0)


@dataclass(frozen=True)
class Decoder:
    types: Sequence[str]
    threshold: float  # on the probability of any event
    several_types: bool = False  # whether the training data gives one span several types

    def runs(
        self, places: np.ndarray, events: np.ndarray, continues: np.ndarray
    ) -> Iterator[tuple[int, int, list[str], float]]:
        """Each trigger's first row, its last, its types and its surest word's score. A row is the word at its place."""
        event_probability = events.sum(axis=1)
        if not len(rows := np.flatnonzero(event_probability >= self.threshold)):
            return
        best = events[rows].argmax(axis=1)
        joined = (np.diff(places[rows]) == 1) & (np.diff(best) == 0) & continues[rows[1:]]
        openings = np.flatnonzero(np.append(True, ~joined))
        firsts, lasts = rows[openings], rows[np.append(openings[1:], len(rows)) - 1]
        means, peaks = events[firsts], np.maximum.reduceat(event_probability[rows], openings)
        for run in np.flatnonzero(lasts > firsts):
            sure = event_probability[firsts[run] : lasts[run] + 1] >= SPILL_RATIO * peaks[run]
            firsts[run], lasts[run] = firsts[run] + np.flatnonzero(sure)[[0, -1]]
            means[run] = events[firsts[run] : lasts[run] + 1].mean(axis=0)
        for first, last, best_type, mean, peak in zip(
            firsts.tolist(), lasts.tolist(), best[openings].tolist(), means, peaks.tolist(), strict=True
        ):
            kept = (
                np.flatnonzero(mean >= SECOND_TYPE_RATIO * mean.max()).tolist() if self.several_types else [best_type]
            )
            yield first, last, [self.types[number] for number in kept], trigger_score(peak, self.threshold)

    def triggers(self, text: str, example: Example, probabilities: Probabilities) -> Iterator[Trigger]:
        events = events_of(example, probabilities)
        for first, last, types, score in self.runs(np.arange(len(events)), events, probabilities.continues >= 0.5):
            start, end = example.spans[first][0], example.spans[last][1]
            yield from (Trigger(start, end, text[start:end], name, score) for name in types)


def events_of(example: Example, probabilities: Probabilities) -> np.ndarray:
    """Separators are not triggers. A full stop inside a sentence is an abbreviation's, and speaks for that word."""
    events = probabilities.types[:, 1:].copy()
    for position in (position for position, word in enumerate(example.words) if word in SEPARATORS):
        inner = 0 < position < len(example.words) - 1
        if inner and example.words[position] == "." and example.words[position - 1].isalpha():
            events[position - 1] = max(events[position - 1], events[position], key=np.sum)
            if example.spans[position][0] == example.spans[position - 1][1]:
                continue
        events[position] = 0
    return events
