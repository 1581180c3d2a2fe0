"""What the student learns from: words, with the teacher's probabilities or with gold labels."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polyevent.detectors.decoding import Decoder, Probabilities, events_of
from polyevent.detectors.examples import Divider, Example
from polyevent.detectors.fast.features import Bags, bags_of
from polyevent.detectors.fast.words import Integers, distinct, firsts_of, lengths_of, words_of

LESSON_WORDS = 400
FAINT = 0.01  # a probability of an event that counts as none


class Passage(NamedTuple):
    """Running words. Those at the places `marked` have a row of `targets`: each type's probability, then the link's."""

    words: list[str]
    marked: Integers
    targets: np.ndarray

    @classmethod
    def of(cls, words: list[str], targets: np.ndarray) -> "Passage":
        marked = np.flatnonzero(targets[:, :-1].sum(axis=1) > FAINT)
        return cls(words, marked, targets[marked].astype(np.float32))


class Lesson(NamedTuple):
    """Passages as the network reads them."""

    bags: Bags
    kinds: Integers
    owners: Integers
    marked: Integers
    targets: np.ndarray

    @classmethod
    def of(cls, passages: Sequence[Passage], lang: str, bits: int) -> "Lesson":
        forms, kinds = distinct([word for passage in passages for word in passage.words])
        lengths = lengths_of([passage.words for passage in passages])
        marked = np.concatenate([p.marked + first for p, first in zip(passages, firsts_of(lengths), strict=True)])
        targets = np.concatenate([passage.targets for passage in passages])
        return cls(bags_of(forms, lang, bits), kinds, np.repeat(np.arange(len(passages)), lengths), marked, targets)

    @classmethod
    def joined(cls, lessons: Sequence["Lesson"]) -> "Lesson":
        bags, kinds, owners, marked, targets = zip(*lessons, strict=True)
        rows, sizes = zip(*bags, strict=True)

        def shifted(arrays: Sequence[Integers], by: Sequence[Integers]) -> Integers:
            return np.concatenate(arrays) + np.repeat(firsts_of(lengths_of(by)), lengths_of(arrays))

        whole = Bags(np.concatenate(rows), np.concatenate(sizes))
        return cls(
            whole, shifted(kinds, sizes), shifted(owners, owners), shifted(marked, kinds), np.concatenate(targets)
        )


def lessons_of(passages: Iterable[Passage], lang: str, bits: int) -> Iterator[Lesson]:
    """Of about `LESSON_WORDS` words each, so that a batch mixes many sources."""
    group, size = [], 0
    for words, marked, targets in passages:
        for start in range(0, len(words), LESSON_WORDS):
            low, high = np.searchsorted(marked, [start, start + LESSON_WORDS])
            group.append(Passage(words[start : start + LESSON_WORDS], marked[low:high] - start, targets[low:high]))
            if (size := size + len(group[-1].words)) >= LESSON_WORDS:
                yield Lesson.of(group, lang, bits)
                group, size = [], 0
    if group:
        yield Lesson.of(group, lang, bits)


def taught_targets(example: Example, probabilities: Probabilities, decoder: Decoder) -> np.ndarray:
    """The teacher's probabilities, less the punctuation and the spill that its decoder would leave out."""
    events = events_of(example, probabilities)
    targets = np.column_stack([events, np.zeros(len(events))])
    left_out = events.sum(axis=1) >= decoder.threshold
    for first, last, *_ in decoder.runs(np.arange(len(events)), events, probabilities.continues >= 0.5):
        left_out[first : last + 1] = False
        targets[first + 1 : last + 1, -1] = 1
    targets[left_out] = 0
    return targets


def passage_of(text: str, examples: Sequence[Example], targets: np.ndarray, lang: str, divider: Divider) -> Passage:
    """The student's own words, each with the targets of the parser's word in which it starts."""
    forms, kinds, _, starts = words_of([text], lang, divider)
    spans = np.array(list(itertools.chain.from_iterable(example.spans for example in examples))).reshape(-1, 2)
    tokens = np.searchsorted(spans[:, 0], starts, side="right") - 1
    inside = starts < np.append(spans[:, 1], 0)[tokens]
    own = np.zeros((len(starts), targets.shape[1]), dtype=np.float32)
    own[inside] = targets[tokens[inside]]
    own[1:, -1][tokens[1:] == tokens[:-1]] = 1
    return Passage.of([forms[kind] for kind in kinds.tolist()], own)
