"""What a passage is worth to a reviewer: doubt, common words, variety and rare types."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from polyevent.detectors.card import DecodedCard
from polyevent.detectors.tagger import Tagger
from polyevent.document import Document

FAINT = 0.1  # the lowest score that counts as a candidate trigger
LEAST_DOUBT = 0.5  # a model of few labels is often sure and wrong
OVERHEAD = 100  # the time to open and submit a passage, as characters to read


class Doubt(NamedTuple):
    """About one candidate trigger."""

    amount: float  # 1 at the model's threshold, and less towards scores of 0 and 1
    type: str
    words: str


def doubts_of(passage: Document, model: Tagger) -> list[Doubt]:
    """Of a passage that `model` tagged down to `FAINT`. Repeated words count once."""
    card, lang = model.card, passage.lang or ""
    threshold = model.threshold or (
        card.language(lang if lang in card.languages else lang.partition("-")[0]).threshold
        if isinstance(card, DecodedCard)
        else getattr(card, "threshold", 0.5)
    )
    doubts = []
    for trigger in passage.triggers or ():
        score = trigger.score or 1.0
        amount = score / threshold if score <= threshold else (1 - score) / (1 - threshold)
        doubts.append(Doubt(max(amount, LEAST_DOUBT), trigger.type, trigger.text.casefold()))
    return list({doubt.words: doubt for doubt in sorted(doubts)}.values())


def per_effort(worth: float, passage: Document) -> float:
    return worth / math.sqrt(OVERHEAD + len(passage.text))


class Ranking:
    """Passages, best first. Each one that is `taken` lowers the worth of its trigger words, types and language."""

    def __init__(
        self, passages: Iterable[Document], model: Tagger, at_random: Sequence[Document], labelled: Counter[str]
    ) -> None:
        """`at_random` shows how common each type and word is. `labelled` counts the trigger words that have labels."""
        self._passages = {passage.id: (passage, doubts_of(passage, model)) for passage in passages}
        types = Counter(trigger.type for passage in at_random for trigger in passage.triggers or ())
        self._rarity = {name: (1 + types[name]) ** -0.25 for name in model.types}
        self._uses = Counter(doubt.words for passage in at_random for doubt in self._passages[passage.id][1])
        self._types, self._words = Counter[tuple[str | None, str]](), labelled.copy()

    def __iter__(self) -> Iterator[Document]:
        # Worth only falls, so a passage whose stored worth still holds is the best.
        heap = sorted((-self._worth(key), key) for key in self._passages)
        while heap:
            stored, key = heapq.heappop(heap)
            if (current := -self._worth(key)) == stored:
                yield self._passages[key][0]
            else:
                heapq.heappush(heap, (current, key))

    def taken(self, passage: Document) -> None:
        for doubt in self._passages[passage.id][1]:
            self._types[passage.lang, doubt.type] += 1
            self._words[doubt.words] += 1

    def _worth(self, key: str) -> float:
        passage, doubts = self._passages[key]
        worth = 0.0
        for amount, name, words in doubts:
            of_type = self._rarity[name] / math.sqrt(1 + self._types[passage.lang, name])
            of_words = math.sqrt(self._uses[words] or 1) / (1 + self._words[words]) ** 2
            worth += amount * of_type * of_words
        return per_effort(worth, passage)
