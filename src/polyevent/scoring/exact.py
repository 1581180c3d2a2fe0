"""The exact metric of the ACE papers: a prediction counts when its span and type equal a gold trigger's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import itemgetter

import numpy as np

from polyevent.document import Trigger
from polyevent.scoring.counts import Array, Tally
from polyevent.scoring.event_types import counts_by_type, type_names
from polyevent.scoring.pairing import Pair


def _distinct(triggers: Sequence[Trigger], names: Mapping[str, str]) -> set[tuple[object, str]]:
    return {(frozenset(t.fragments) if t.fragments else (t.start, t.end), names[t.type]) for t in triggers}


def count_by_type(pairs: Sequence[Pair]) -> dict[str, Array]:
    """For each type in use, a row of Counts for each document."""
    names = type_names(pairs)
    rows = {name: np.zeros((len(pairs), 3)) for name in names.values()}
    for number, pair in enumerate(pairs):
        gold, predicted = _distinct(pair.gold, names), _distinct(pair.predicted, names)
        for column, triggers in enumerate((gold & predicted, predicted, gold)):
            for _, name in triggers:
                rows[name][number, column] += 1
    return rows


def count_exact(pairs: Sequence[Pair]) -> Tally:
    names = type_names(pairs)
    span_of, type_of = itemgetter(0), itemgetter(1)
    counts: list[int] = []
    correct_types: list[str] = []
    predicted_types: list[str] = []
    gold_types: list[str] = []
    for pair in pairs:
        gold, predicted = _distinct(pair.gold, names), _distinct(pair.predicted, names)
        gold_spans, predicted_spans = set(map(span_of, gold)), set(map(span_of, predicted))
        correct = gold & predicted
        counts += len(gold_spans & predicted_spans), len(predicted_spans), len(gold_spans)
        counts += len(correct), len(predicted), len(gold)
        correct_types += map(type_of, correct)
        predicted_types += map(type_of, predicted)
        gold_types += map(type_of, gold)
    rows = np.array(counts, dtype=np.float64).reshape(-1, 2, 3)
    return Tally(
        {"span": rows[:, 0], "type": rows[:, 1]}, counts_by_type(Counter(correct_types), predicted_types, gold_types)
    )
