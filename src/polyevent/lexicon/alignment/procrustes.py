"""The orthogonal map between two vector spaces, and its Parquet table."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from polyevent.io.tables import declare, read_table, write_table
from polyevent.lexicon.vectors.table import Matrix, column_matrix, list_column

MAP = declare("map", [("row", pa.list_(pa.float32()))])


def procrustes(sources: Matrix, targets: Matrix, identity_pull: float = 0.0) -> Matrix:
    """The orthogonal W that brings Wx nearest to y, for the pairs in the rows of `sources` and `targets`.

    `identity_pull` adds that many pairs (e, e) along each axis: a prior for vectors that already share a space.
    """
    covariance = targets.T.astype(np.float64) @ sources.astype(np.float64)
    u, _, vt = np.linalg.svd(covariance + identity_pull * np.eye(len(covariance)))
    return np.asarray(u @ vt, dtype=np.float32)


def save_map(matrix: Matrix, path: Path) -> None:
    write_table(pa.table([list_column(matrix)], schema=MAP), path)


def load_map(path: Path) -> Matrix:
    return column_matrix(read_table(path, MAP)["row"])
