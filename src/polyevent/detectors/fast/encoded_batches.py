"""What the student learns from: words, with the teacher's probabilities or with gold labels."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polyevent.detectors.decoding import Decoder, Probabilities, events_of
from polyevent.detectors.examples import Divider, Example
from polyevent.detectors.fast.features import Bags, bags_of
from polyevent.detectors.fast.words import Integers, distinct, firsts_of, lengths_of, words_of

BATCH_WORDS = 400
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


class EncodedBatch(NamedTuple):
    """Passages as the network reads them."""

    bags: Bags
    form_ids: Integers
    document_ids: Integers
    marked: Integers
    targets: np.ndarray

    @classmethod
    def of(cls, passages: Sequence[Passage], lang: str, bits: int) -> "EncodedBatch":
        forms, form_ids = distinct([word for passage in passages for word in passage.words])
        lengths = lengths_of([passage.words for passage in passages])
        marked = np.concatenate([p.marked + first for p, first in zip(passages, firsts_of(lengths), strict=True)])
        targets = np.concatenate([passage.targets for passage in passages])
        return cls(bags_of(forms, lang, bits), form_ids, np.repeat(np.arange(len(passages)), lengths), marked, targets)

    @classmethod
    def concatenate(cls, batches: Sequence["EncodedBatch"]) -> "EncodedBatch":
        bags, form_ids, document_ids, marked, targets = zip(*batches, strict=True)
        rows, sizes = zip(*bags, strict=True)

        def shifted(arrays: Sequence[Integers], by: Sequence[Integers]) -> Integers:
            return np.concatenate(arrays) + np.repeat(firsts_of(lengths_of(by)), lengths_of(arrays))

        all_bags = Bags(np.concatenate(rows), np.concatenate(sizes))
        return cls(
            all_bags,
            shifted(form_ids, sizes),
            shifted(document_ids, document_ids),
            shifted(marked, form_ids),
            np.concatenate(targets),
        )


def encode_passages(passages: Iterable[Passage], lang: str, bits: int) -> Iterator[EncodedBatch]:
    """Of about `BATCH_WORDS` words each, so that a training step mixes many sources."""
    group, size = [], 0
    for words, marked, targets in passages:
        for start in range(0, len(words), BATCH_WORDS):
            low, high = np.searchsorted(marked, [start, start + BATCH_WORDS])
            group.append(Passage(words[start : start + BATCH_WORDS], marked[low:high] - start, targets[low:high]))
            if (size := size + len(group[-1].words)) >= BATCH_WORDS:
                yield EncodedBatch.of(group, lang, bits)
                group, size = [], 0
    if group:
        yield EncodedBatch.of(group, lang, bits)


def teacher_targets(example: Example, probabilities: Probabilities, decoder: Decoder) -> np.ndarray:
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
    """The words as the student segments them, each with the targets of the parser's word in which it starts."""
    forms, form_ids, _, starts = words_of([text], lang, divider)
    spans = np.array(list(itertools.chain.from_iterable(example.spans for example in examples))).reshape(-1, 2)
    tokens = np.searchsorted(spans[:, 0], starts, side="right") - 1
    inside = starts < np.append(spans[:, 1], 0)[tokens]
    word_targets = np.zeros((len(starts), targets.shape[1]), dtype=np.float32)
    word_targets[inside] = targets[tokens[inside]]
    word_targets[1:, -1][tokens[1:] == tokens[:-1]] = 1
    return Passage.of([forms[form_id] for form_id in form_ids.tolist()], word_targets)
