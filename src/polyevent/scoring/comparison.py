"""Whether two systems' scores differ by more than chance."""

from dataclasses import dataclass, field
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.scoring import arguments
from polyevent.scoring.counts import Array
from polyevent.scoring.resampling import randomisation_p_value
from polyevent.scoring.scores import SEED, Scores

RANDOMISATION_ROUNDS = 10_000
SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    a: Scores
    b: Scores
    p_value: float
    signature: str
    view_p_values: dict[str, float] = field(default_factory=dict)  # of arguments and attributes

    @property
    def difference(self) -> float:
        """B's F1 less A's."""
        return self.b.f1 - self.a.f1

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a.counts().to_dict(),
            "b": self.b.counts().to_dict(),
            "difference": self.difference,
            "p_value": self.p_value,
            "level": SIGNIFICANCE_LEVEL,
            "significant": self.significant,
            "documents": len(self.a.documents),
            "signature": self.signature,
        } | ({"views": {view: self._view(view) for view in self.view_p_values}} if self.view_p_values else {})

    def _view(self, view: str) -> dict[str, Any]:
        a, b = self.a.counts(view), self.b.counts(view)
        return {"a": a.to_dict(), "b": b.to_dict(), "difference": b.f1 - a.f1, "p_value": self.view_p_values[view]}


def compare(a: Scores, b: Scores, rounds: int = RANDOMISATION_ROUNDS, seed: int = SEED) -> Comparison:
    """Test the difference in F1 by two-sided approximate randomisation over documents (Yeh 2000)."""
    if a.settings != b.settings:
        raise PolyeventError(f"A was scored with {a.signature()} and B with {b.signature()}. Score both the same way.")
    order: slice | list[int] = slice(None)
    if a.documents != b.documents:
        row_of = {key: row for row, key in enumerate(b.documents)}
        if apart := row_of.keys() ^ set(a.documents):
            raise _different_gold_error("is in only one of them", min(id_ for _, id_ in apart))
        order = [row_of[key] for key in a.documents]
    counts_a, counts_b = a.views["type"], b.views["type"][order]
    if (unequal := counts_a[:, 2] != counts_b[:, 2]).any():
        raise _different_gold_error("has different gold triggers", a.documents[unequal.argmax()][1])
    p_value = randomisation_p_value(counts_a, counts_b, rounds, seed)
    shared = [view for view in arguments.VIEWS if view in a.views and view in b.views]
    by_view = {view: randomisation_p_value(a.views[view], b.views[view][order], rounds, seed) for view in shared}
    return Comparison(a, b, p_value, a.signature(randomisation=rounds, seed=seed), by_view)


def pooled_p_value(a: Array, b: Array) -> float:
    """The same test for several runs of each system, given as Counts by run and document.

    A document's runs are swapped together: they are not independent, and counting each would overstate the evidence.
    """
    return randomisation_p_value(a.sum(axis=0), b.sum(axis=0), RANDOMISATION_ROUNDS, SEED)


def _different_gold_error(problem: str, id_: str) -> PolyeventError:
    return PolyeventError(f'cannot compare A and B: document "{id_}" {problem}. Score both on the same gold data.')
