"""The weights, and how they turn a table of features into triggers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse, special

from polyevent.detectors.decoding import trigger_score
from polyevent.lexicon.vectors.table import Matrix

OUTSIDE = "O"  # the first label. The others are B-TYPE and I-TYPE
BIAS = "bias"  # the first feature, which every word has
REASONS = 8


class TriggerRows(NamedTuple):
    """A trigger, as rows of the table."""

    first: int
    last: int
    type: str
    score: float


def design_matrix(table: pa.Table, columns: Sequence[str], names: pa.Array) -> sparse.csr_array:
    """Words by features. A feature that is not among `names` has no weight, and is left out."""
    rows, places = [np.arange(len(table))], [np.zeros(len(table), dtype=np.int32)]
    for lists in (table[name].combine_chunks() for name in columns):
        found = pc.index_in(lists.flatten(), names).fill_null(-1).to_numpy()
        rows.append(pc.list_parent_indices(lists).to_numpy()[found >= 0])
        places.append(found[found >= 0])
    coordinates = np.concatenate(rows).astype(np.int32), np.concatenate(places)
    return sparse.csr_array((np.ones(len(coordinates[0]), np.float32), coordinates), shape=(len(table), len(names)))


@dataclass(frozen=True)
class Classifier:
    labels: list[str]
    names: pa.Array
    weights: Matrix  # features × labels, each less its weight for no event

    def probabilities(self, matrix: sparse.csr_array) -> Matrix:
        return special.softmax(matrix @ self.weights, axis=1)

    def runs(self, table: pa.Table, probabilities: Matrix, threshold: float) -> Iterator[TriggerRows]:
        """A word is in a trigger if all events together reach the threshold. An I with no B before it begins one."""
        rows = np.flatnonzero(1 - probabilities[:, 0] >= threshold)
        sentences = table.select(["doc_id", "sentence"]).take(rows).to_pylist()
        run, previous = None, None
        for row, sentence in zip(rows.tolist(), sentences, strict=True):
            best = 1 + int(probabilities[row, 1:].argmax())
            place, _, event_type = self.labels[best].partition("-")
            score = trigger_score(float(1 - probabilities[row, 0]), threshold)
            if run and place == "I" and (run.last + 1, run.type, previous) == (row, event_type, sentence):
                run = run._replace(last=row, score=max(run.score, score))
                continue
            if run:
                yield run
            run, previous = TriggerRows(row, row, event_type, score), sentence
        if run:
            yield run

    def reasons(self, matrix: sparse.csr_array, run: TriggerRows) -> list[tuple[str, float]]:
        """The features that most raise the log odds of the trigger's labels against no event, over its words."""
        word_rows = matrix[run.first : run.last + 1]
        best = 1 + (word_rows @ self.weights)[:, 1:].argmax(axis=1)
        words, features = word_rows.nonzero()
        distinct, groups = np.unique(features, return_inverse=True)
        totals = np.bincount(groups, self.weights[features, best[words]])
        strongest = (at for at in np.argsort(-totals, kind="stable")[:REASONS] if totals[at] > 0)
        return [(self.names[distinct[at]].as_py(), round(float(totals[at]), 3)) for at in strongest]
