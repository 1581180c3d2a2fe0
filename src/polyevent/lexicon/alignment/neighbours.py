"""Each query's largest inner products with a vocabulary's vectors.

A small vocabulary is searched exactly. In a large one, faiss makes a shortlist from 4-bit codes of the words in the
nearest clusters, and the shortlist is scored exactly. How hard to look is found by trial on a sample of the queries.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import faiss
import numpy as np
from tqdm import tqdm

from polyevent.lexicon.vectors.table import Matrix, Rows

EXACT_WORDS = 50_000
RECALL = 0.995  # of the true nearest words, on the sample
SAMPLE = 512  # queries
BLOCK = 8192  # vectors
BLOCK_SCORES = 1 << 26
EXACT_BLOCK_SCORES = 1 << 22  # few enough that their memory is reused
GROUP = 16  # columns
TRAINING_WORDS = 40  # for each cluster
ROUNDING = 1e-5


class Effort(NamedTuple):
    clusters: float  # the share of them that is searched
    shortlist: int  # its length, for each word wanted


GLANCE = Effort(1 / 64, 2)
EFFORTS = (
    Effort(1 / 16, 5),
    Effort(1 / 8, 6),
    Effort(1 / 4, 8),
    Effort(3 / 8, 10),
    Effort(1 / 2, 12),
    Effort(1, 16),
    Effort(1, 64),
)


def largest(scores: Matrix, count: int) -> tuple[Matrix, Rows]:
    """Each row's largest scores and their columns, best first. They lie in the groups with the largest maxima."""
    rows, width = scores.shape
    groups = width // GROUP
    if groups < 4 * count:
        return faiss.kmax(scores, count)
    maxima = scores[:, : GROUP * groups].reshape(rows, GROUP, groups).max(axis=1)
    grouped = faiss.kmax(maxima, count)[1][:, :, None] + groups * np.arange(GROUP)
    columns = np.hstack([grouped.reshape(rows, -1), np.tile(np.arange(GROUP * groups, width), (rows, 1))])
    found, places = faiss.kmax(scores.take(columns + width * np.arange(rows)[:, None]), count)
    return found, np.take_along_axis(columns, places, axis=1)


def exact_block(words: int) -> int:
    """How many queries to score at once against a whole vocabulary."""
    return min(max(EXACT_BLOCK_SCORES // words, 512), BLOCK)


class Neighbours:
    """A word may be missed, but the scores are exact, and the same calls give the same results."""

    def __init__(self, vectors: Matrix) -> None:
        self.vectors = np.ascontiguousarray(vectors, dtype=np.float32)
        self.is_exact = len(vectors) <= EXACT_WORDS
        self._efforts: dict[int, Effort | None] = {}

    def nearest(self, queries: Matrix, count: int) -> tuple[Matrix, Rows]:
        """The scores and rows of each query's best words, best first."""
        count = min(count, len(self.vectors))
        # A trial costs as much as a few samples: fewer queries get the last trial's effort, or else exact search.
        if not self.is_exact and len(queries) > (16 if count in self._efforts else 2) * SAMPLE:
            self._efforts[count] = self._least_effort(queries[np.arange(SAMPLE) * len(queries) // SAMPLE], count)
        return self._search(queries, count, self._efforts.get(count))

    def near(self, queries: Matrix, count: int) -> tuple[Matrix, Rows]:
        """As `nearest`, for a fraction of the work. Many of the best words may be missed."""
        return self._search(queries, min(count, len(self.vectors)), None if self.is_exact else GLANCE)

    def _least_effort(self, sample: Matrix, count: int) -> Effort | None:
        """None if only exact search finds enough."""
        last = self._search(sample, count, None)[0][:, -1:] - ROUNDING
        return next((e for e in EFFORTS if (self._search(sample, count, e)[0] >= last).mean() >= RECALL), None)

    def _search(self, queries: Matrix, count: int, effort: Effort | None) -> tuple[Matrix, Rows]:
        scores, rows = np.empty((len(queries), count), np.float32), np.empty((len(queries), count), np.int64)
        size = (
            max(min(BLOCK, BLOCK_SCORES // (16 * effort.shortlist * count)), 1)
            if effort
            else exact_block(len(self.vectors))
        )
        for start in tqdm(range(0, len(queries), size), desc="neighbours", leave=False, delay=1, disable=None):
            part = slice(start, start + size)
            block = np.ascontiguousarray(queries[part], dtype=np.float32)
            found = self._shortlisted(block, count, effort) if effort else largest(block @ self.vectors.T, count)
            scores[part], rows[part] = found
        if effort and (short := (rows < 0).any(axis=1)).any():  # its clusters held too few words
            scores[short], rows[short] = self._search(queries[short], count, None)
        return scores, rows

    def _shortlisted(self, queries: Matrix, count: int, effort: Effort) -> tuple[Matrix, Rows]:
        rotation, index = self._index
        index.nprobe = math.ceil(effort.clusters * index.nlist)
        rows = index.search(queries @ rotation, count * effort.shortlist)[1]
        scores = np.full(rows.shape, -np.inf, dtype=np.float32)
        arrays = [faiss.swig_ptr(np.asarray(array)) for array in (scores, queries, self.vectors, rows)]
        faiss.fvec_inner_products_by_idx(*arrays, self.vectors.shape[1], *rows.shape)  # type: ignore[attr-defined]
        scores, columns = faiss.kmax(scores, count)
        return scores, np.where(columns < 0, -1, np.take_along_axis(rows, columns, axis=1))

    @cached_property
    def _index(self) -> tuple[Matrix, Any]:
        """A random rotation spreads the variance, so that every code is worth as much."""
        words, dimensions = self.vectors.shape
        width, random = dimensions + -dimensions % 4, np.random.default_rng(0)
        rotation = np.linalg.qr(random.normal(size=(width, width)))[0][:dimensions].astype(np.float32)
        clusters, codes = math.isqrt(words), width if width < 128 else width // 2
        index: Any = faiss.index_factory(width, f"IVF{clusters},PQ{codes}x4fsr", faiss.METRIC_INNER_PRODUCT)
        index.cp.niter, index.cp.min_points_per_centroid, index.pq.cp.niter = 5, 1, 8
        index.train(self.vectors[random.permutation(words)[: TRAINING_WORDS * clusters]] @ rotation)
        for start in range(0, words, 4 * BLOCK):
            index.add(self.vectors[start : start + 4 * BLOCK] @ rotation)
        return rotation, index
