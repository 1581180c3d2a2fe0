"""Cross-domain similarity local scaling.

CSLS(x, y) = 2 cos(x, y) - r_Y(x) - r_X(y). For one x, the best y has the largest cos(x, y) - r_X(y) / 2, which is an
inner product once y has a coordinate for r_X(y).

r_X of every target word would be most of the work, but few words come near the top of any list. A quick search gives
each a lower bound, since missing a neighbour can only lower the mean. That overrates the word, so a list is right once
the words at its top have had a full search and are still there.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa

from polyevent.io.tables import declare, read_table, write_table
from polyevent.lexicon.alignment.neighbours import Neighbours, exact_block, largest
from polyevent.lexicon.vectors.table import Matrix, Rows

# In the order of the target's vectors. It lies under models/, so it must not list the words of the user's text.
CROWDING = declare("crowding", [("crowding", pa.float32())])
PAIRS = 512  # scored at once: their vectors fit the processor's cache
SPARE = 7  # words kept beyond a list's end, to replace those that were overrated
WEIGHT = 0.25  # a query's extra coordinate: small, so that it adds little to the error of the index's codes


class CslsIndex:
    """The target words, searchable from mapped source vectors. Those beyond `limit` have scores, but are not found."""

    def __init__(
        self, sources: Neighbours, targets: Matrix, bounds: Matrix, neighbours: int, limit: int | None = None
    ) -> None:
        self._sources, self._bounds, self._neighbours = sources, bounds, neighbours
        self._crowding, self._settled = bounds.copy(), np.full(len(bounds), sources.is_exact)
        self._targets = Neighbours(np.column_stack([targets[:limit], (bounds.mean() - bounds[:limit]) / (2 * WEIGHT)]))
        self._vectors, self._searched = targets, len(self._targets.vectors)

    @classmethod
    def build(cls, mapped_sources: Matrix, targets: Matrix, neighbours: int) -> "CslsIndex":
        """`mapped_sources` are the words that r_X is over."""
        sources = Neighbours(mapped_sources)
        return cls(sources, targets, sources.near(targets, neighbours)[0].mean(axis=1), neighbours)

    @classmethod
    def build_both(
        cls, mapped_sources: Matrix, sources: Matrix, targets: Matrix, neighbours: int
    ) -> tuple["CslsIndex", "CslsIndex"]:
        """Indexes with and without a map near the identity. The first's neighbours give the second its bounds."""
        mapped = Neighbours(mapped_sources)
        scores, rows = mapped.near(targets, neighbours)
        bounds = np.mean([np.einsum("ij,ij->i", targets, sources[column]) for column in rows.T], axis=0)
        unmapped = cls(Neighbours(sources), targets, bounds, neighbours)
        unmapped._settled[:] = False
        return cls(mapped, targets, scores.mean(axis=1), neighbours), unmapped

    def save(self, path: Path) -> None:
        """Keep the lower bounds of r_X(y). They are exact for a small source vocabulary."""
        write_table(pa.table([self._bounds], schema=CROWDING), path)

    @classmethod
    def load(
        cls, mapped_sources: Matrix, targets: Matrix, path: Path, neighbours: int, limit: int | None = None
    ) -> "CslsIndex":
        bounds = read_table(path, CROWDING)["crowding"].to_numpy()
        return cls(Neighbours(mapped_sources), targets, bounds, neighbours, limit)

    def best(self, queries: Matrix, count: int) -> Rows:
        """The rows of each query's best target words, best first."""
        count = min(count, self._searched)
        best = np.empty((len(queries), count), dtype=np.int64)
        pending, width = np.arange(len(queries)), count + SPARE
        while len(pending):
            ceilings, rows = self._targets.nearest(_extended(queries[pending], WEIGHT), width)
            while True:
                scores = ceilings - (self._crowding[rows] - self._bounds[rows]) / 2
                order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
                best[pending] = np.take_along_axis(rows, order, axis=1)
                if not self._settle(best[pending]):
                    break
            # A word beyond those fetched scores no more than the last one's ceiling.
            is_open = np.take_along_axis(scores, order[:, -1:], axis=1)[:, 0] < ceilings[:, -1]
            pending, width = pending[is_open & (width < self._searched)], 4 * width
        return best

    def best_and_crowding(self, queries: Matrix, count: int) -> tuple[Rows, Matrix]:
        """`best`, and each query's r_Y. In small vocabularies, one pass over the cosines gives both."""
        if not (self._settled.all() and self._targets.is_exact):
            return self.best(queries, count), self._query_crowding(queries)
        words, size = self._searched, exact_block(self._searched)
        best, crowding = np.empty((len(queries), min(count, words)), np.int64), np.empty(len(queries), np.float32)
        for part in (slice(start, start + size) for start in range(0, len(queries), size)):
            scores = (queries[part] @ self._vectors[:words].T).astype(np.float32, copy=False)
            crowding[part] = largest(scores, min(self._neighbours, words))[0].mean(axis=1)
            scores -= self._crowding[:words] / 2
            best[part] = largest(scores, best.shape[1])[1]
        return best, crowding

    def _query_crowding(self, queries: Matrix) -> Matrix:
        return self._targets.nearest(_extended(queries, 0), self._neighbours)[0].mean(axis=1)

    def csls(self, queries: Matrix, query_rows: Rows, target_rows: Rows, crowding: Matrix | None = None) -> Matrix:
        """The score of each pair of a query and a target word. `crowding` is the queries' r_Y, if it is known."""
        self._settle(target_rows)
        crowding = self._query_crowding(queries) if crowding is None else crowding
        scores = -crowding[query_rows] - self._crowding[target_rows]
        for start in range(0, len(scores), PAIRS):
            part = slice(start, start + PAIRS)
            scores[part] += 2 * np.einsum("ij,ij->i", queries[query_rows[part]], self._vectors[target_rows[part]])
        return scores

    def _settle(self, rows: Rows) -> bool:
        """Give these target words their full search, and say whether any still needed it."""
        rows = np.unique(rows[~self._settled[rows]])
        found = self._sources.nearest(self._vectors[rows], self._neighbours)[0].mean(axis=1)
        self._crowding[rows], self._settled[rows] = np.maximum(found, self._bounds[rows]), True
        return len(rows) > 0


def _extended(queries: Matrix, coordinate: float) -> Matrix:
    return np.column_stack([queries, np.full(len(queries), coordinate, dtype=np.float32)])
