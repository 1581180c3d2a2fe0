"""The counts behind a score, and the arithmetic on them. A ratio with nothing to divide by is 0."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


class Counts(NamedTuple):
    correct: float  # fractional where a partial overlap earns credit
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return float(percent(self.correct, self.predicted))

    @property
    def recall(self) -> float:
        return float(percent(self.correct, self.gold))

    @property
    def f1(self) -> float:
        return float(f1_of(np.array(self)))

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


class Tally(NamedTuple):
    """What a metric counts."""

    views: dict[str, Array]  # per view, a row of Counts for each document
    types: dict[str, Counts]
    types_with_realis: dict[str, Counts] | None = None


def percent(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    denominator = np.asarray(denominator)
    return 100.0 * np.asarray(numerator) / np.where(denominator == 0, np.inf, denominator)


def f1_of(counts: Array) -> Array:
    """F1 of each row of Counts."""
    return percent(2 * counts[..., 0], counts[..., 1] + counts[..., 2])


def total(rows: Array) -> Counts:
    correct, predicted, gold = rows.sum(axis=0).tolist()
    return Counts(int(correct) if correct.is_integer() else correct, int(predicted), int(gold))


def macro(rows: Array) -> dict[str, float]:
    """Mean precision and recall over the documents that have gold triggers, and the F1 of those two means."""
    correct, predicted, gold = rows[rows[:, 2] > 0].T
    precision, recall = (float(percent(correct, side).sum()) / max(len(gold), 1) for side in (predicted, gold))
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}
