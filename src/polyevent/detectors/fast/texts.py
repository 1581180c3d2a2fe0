"""What the student learns from: running words as arrays, with the teacher's probabilities or with gold labels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from polyevent.detectors.fast.features import EDGE
from polyevent.detectors.fast.words import Integers, Words, firsts_of, lengths_of

FAINT = 0.01  # a probability of an event that counts as none


class Forms:
    """Gives each distinct word of each language a number."""

    def __init__(self) -> None:
        self.ids: dict[tuple[str, str], int] = {}

    def ids_of(self, forms: Iterable[str], lang: str) -> Integers:
        keys = ((lang, form.replace(EDGE, " ")) for form in forms)  # a given token may hold a line end
        return np.array([self.ids.setdefault(key, len(self.ids)) for key in keys], dtype=np.int64)

    def in_order(self, words: Words, lang: str) -> Integers:
        return self.ids_of(words.forms, lang)[words.form_ids]


class Text(NamedTuple):
    """A row of `targets` has each type's probability, then that of continuing a trigger. Most words have no row."""

    form_ids: Integers
    opens: np.ndarray  # for each word, whether it is the first of a passage
    rows: Integers  # its row, or -1
    targets: np.ndarray

    @classmethod
    def of(cls, form_ids: Integers, passage_ids: Integers, targets: np.ndarray) -> "Text":
        """From targets for every word."""
        marked = targets[:, :-1].sum(axis=1) > FAINT
        opens, rows = np.diff(passage_ids, prepend=-1) != 0, np.where(marked, np.cumsum(marked) - 1, -1)
        return cls(form_ids, opens, rows, targets[marked].astype(np.float32))

    @classmethod
    def concatenate(cls, texts: Sequence["Text"]) -> "Text":
        form_ids, opens, rows, targets = zip(*texts, strict=True)
        firsts = firsts_of(lengths_of(targets))
        shifted = [np.where(part < 0, -1, part + first) for part, first in zip(rows, firsts, strict=True)]
        return cls(*map(np.concatenate, (form_ids, opens, shifted, targets)))

    def take(self, places: Integers) -> "Text":
        return Text(self.form_ids[places], self.opens[places], self.rows[places], self.targets)

    def word_targets(self) -> np.ndarray:
        targets = np.zeros((len(self.rows), self.targets.shape[1]), dtype=np.float32)
        targets[self.rows >= 0] = self.targets[self.rows[self.rows >= 0]]
        return targets

    def sprinkled(self, words: "Text", random: np.random.Generator) -> "Text":
        """With these words put in at random places."""
        places = np.append(np.arange(len(self.rows)), random.random(len(words.rows)) * len(self.rows))
        return Text.concatenate([self, words._replace(opens=np.zeros_like(words.opens))]).take(np.argsort(places))
