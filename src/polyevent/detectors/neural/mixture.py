"""What each epoch is made of."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polyevent.detectors.examples import Example, batches_of
from polyevent.detectors.neural.reordering import reordered
from polyevent.detectors.neural.settings import AMPLE_SENTENCES, MethodSettings

MAX_REPEATS = 3


def _lowercased(example: Example) -> Example:
    return replace(example, words=[word.lower() for word in example.words])


def _lengths(examples: Sequence[Example]) -> np.ndarray:
    return np.array([len(example.words) for example in examples])


@dataclass
class Mixture:
    translated: Sequence[Sequence[Example]]  # for each target: the source sentences, with that target's candidates
    labelled: Sequence[Example]  # in other languages than the source
    rehearsed: Sequence[Example] = ()  # labelled by the model that training starts from
    movable: frozenset[str] = frozenset()  # source words that may change places in translated text

    @cached_property
    def _translations(self) -> list[list[Example]]:
        """For each source sentence, its example for each target that it was translated into."""
        by_place: dict[object, list[Example]] = {}
        for examples in self.translated:
            for number, example in enumerate(examples):
                by_place.setdefault(example.place or number, []).append(example)
        return list(by_place.values())

    def labelled_counts(self) -> Counter[str | None]:
        """For each target, its number of labelled sentences with triggers."""
        return Counter(example.lang for example in self.labelled if example.has_trigger)

    def draw(
        self, settings: MethodSettings, turn: int, random: np.random.Generator, closing: bool
    ) -> list[list[Example]]:
        """One pass, in shuffled batches. Each source sentence goes to the next target in turn.

        A `closing` pass has none for a target with ample labels, whose own conventions then have the last word.
        """
        source = [versions[(number + turn) % len(versions)] for number, versions in enumerate(self._translations)]
        if self.movable:
            source = [reordered(example, self.movable, random) for example in source]
        # A few target sentences are repeated, or the source would drown them.
        repeats = min(max(len(source) // max(len(self.labelled), 1), 1), MAX_REPEATS)
        if closing:
            counts = self.labelled_counts()
            source = [example for example in source if counts[example.target] < AMPLE_SENTENCES]
        pool = [*source, *list(self.labelled) * repeats]
        expected = np.array([example.expected_draws(settings.negatives) for example in pool])
        if self.rehearsed:  # at most as many words as all the rest
            again = np.array([example.expected_draws(settings.negatives) for example in self.rehearsed])
            share = min(expected @ _lengths(pool) / (again @ _lengths(self.rehearsed)), 1)
            pool, expected = [*pool, *self.rehearsed], np.append(expected, share * again)
        draws = np.ceil(expected - random.random(len(pool))).astype(int)
        examples = [example for example, count in zip(pool, draws, strict=True) for _ in range(count)]
        if settings.lowercase_share:
            examples = [_lowercased(e) if random.random() < settings.lowercase_share else e for e in examples]
        batches = batches_of(examples, settings.batch_words, random.permutation(len(examples)).tolist())
        return [[examples[position] for position in batches[number]] for number in random.permutation(len(batches))]

    def epoch(self, settings: MethodSettings, number: int, random: np.random.Generator) -> list[list[Example]]:
        """As many passes as it takes to make this epoch's share of `min_updates`."""
        closing = number >= max(settings.epochs - settings.target_epochs, 1)
        batches = self.draw(settings, number, random, closing)
        passes = math.ceil(settings.min_updates / settings.epochs / max(len(batches), 1))
        return batches + [
            batch for turn in range(1, passes) for batch in self.draw(settings, number + turn, random, closing)
        ]
