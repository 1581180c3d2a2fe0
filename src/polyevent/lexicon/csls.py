"""Cross-domain similarity local scaling, searched exactly with faiss.

CSLS(x, y) = 2 cos(x, y) - r_Y(x) - r_X(y). For one x, the best y has the largest inner product of [x, 1] with
[2y, -r_X(y)], so one flat inner-product index answers it.
"""

from pathlib import Path

import faiss
import numpy as np
import pyarrow as pa
from tqdm import tqdm

from polyevent.lexicon.vectors import Matrix, Rows
from polyevent.tables import declare, read_table, write_table

BLOCK = 4096
CROWDING = declare("crowding", [("word", pa.string()), ("crowding", pa.float32())])


def crowding(words: Matrix, others: Matrix, neighbours: int) -> Matrix:
    """Each word's mean cosine to its nearest words of the other language."""
    k = min(neighbours, len(others))
    means = np.empty(len(words), dtype=np.float32)
    for start in tqdm(range(0, len(words), BLOCK), desc="neighbours", leave=False, delay=1):
        cosines, _ = faiss.knn(words[start : start + BLOCK], others, k, faiss.METRIC_INNER_PRODUCT)
        means[start : start + BLOCK] = cosines.mean(axis=1)
    return means


class CslsIndex:
    """The target words, searchable from mapped source vectors."""

    def __init__(self, targets: Matrix, target_crowding: Matrix, neighbours: int) -> None:
        self.targets, self.target_crowding, self.neighbours = targets, target_crowding, neighbours
        self.faiss_index = faiss.IndexFlatIP(targets.shape[1] + 1)
        self.faiss_index.add(np.column_stack([2 * targets, -target_crowding]))

    @classmethod
    def build(cls, mapped_sources: Matrix, targets: Matrix, neighbours: int) -> "CslsIndex":
        """`mapped_sources` is the whole source vocabulary."""
        return cls(targets, crowding(targets, mapped_sources, neighbours), neighbours)

    def save(self, words: list[str], path: Path) -> None:
        """Keep r_X(y), the costly part. The index itself is only a copy of the vectors."""
        write_table(pa.table([words, self.target_crowding], schema=CROWDING), path)

    @classmethod
    def load(cls, targets: Matrix, path: Path, neighbours: int) -> "CslsIndex":
        return cls(targets, read_table(path, CROWDING)["crowding"].to_numpy(), neighbours)

    def best(self, queries: Matrix, count: int) -> Rows:
        """The rows of each query's best target words, best first."""
        count = min(count, len(self.targets))
        rows = np.empty((len(queries), count), dtype=np.int64)
        for start in tqdm(range(0, len(queries), BLOCK), desc="candidates", leave=False, delay=1):
            block = queries[start : start + BLOCK]
            padded = np.column_stack([block, np.ones(len(block), dtype=np.float32)])
            rows[start : start + BLOCK] = self.faiss_index.search(padded, count)[1]
        return rows

    def csls(self, queries: Matrix, query_rows: Rows, target_rows: Rows) -> Matrix:
        """The score of each pair of a query and a target word."""
        scores = -crowding(queries, self.targets, self.neighbours)[query_rows] - self.target_crowding[target_rows]
        for start in range(0, len(scores), BLOCK):
            part = slice(start, start + BLOCK)
            scores[part] += 2 * np.einsum("ij,ij->i", queries[query_rows[part]], self.targets[target_rows[part]])
        return scores
