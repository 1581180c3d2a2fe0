"""One language's word vectors, and their Parquet table."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polyevent.io.tables import declare, read_table, write_table
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.text.spelling import word_key

Matrix = NDArray[np.float32]
Rows = NDArray[np.int64]
Embedder = Callable[[Sequence[str]], Matrix]

VECTORS = declare("vectors", [("word", pa.string()), ("count", pa.int64()), ("vector", pa.list_(pa.float32()))])
ORIGIN_KEY = b"polyevent.origin"


def unit(matrix: Matrix) -> Matrix:
    """Rows of length one. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))
    return np.asarray(matrix / np.maximum(lengths, 1e-12)[..., None], dtype=np.float32)


def list_column(matrix: Matrix) -> pa.Array:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, matrix.ravel())


def column_matrix(column: pa.ChunkedArray) -> Matrix:
    return np.array(column.combine_chunks().flatten().to_numpy(), dtype=np.float32).reshape(len(column), -1)


@dataclass
class WordVectors:
    """Words, most frequent first, with vectors that are centred and of unit length."""

    lang: str | None
    words: list[str]
    matrix: Matrix
    counts: Rows  # occurrences in the training text
    mean: Matrix  # what centring took away, so that a new word's vector can be treated alike
    origin: dict[str, Any] = field(default_factory=dict)  # the settings that made them
    listed_rows: int | None = None  # how many of the first rows a saved model may list

    @classmethod
    def from_raw(cls, lang: str | None, words: list[str], raw: Matrix) -> "WordVectors":
        matrix = unit(raw)
        mean = (matrix.sum(axis=0, dtype=np.float64) / max(len(words), 1)).astype(np.float32)
        matrix -= mean
        return cls(lang, words, unit(matrix), np.zeros(len(words), dtype=np.int64), mean)

    @cached_property
    def keys(self) -> list[str]:
        return [word_key(word, self.lang) for word in self.words]

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each key's row: that of its most frequent spelling."""
        return {key: row for row, key in reversed(list(enumerate(self.keys)))}

    def frequent(self, share: float) -> frozenset[str]:
        """The words that each make up over `share` of the training text."""
        return frozenset(self.words[row] for row in np.flatnonzero(self.counts > share * self.counts.sum()))

    def standardise(self, raw: Matrix) -> Matrix:
        return unit(unit(raw) - self.mean * raw.any(axis=1, keepdims=True))

    def extended(self, words: list[str], matrix: Matrix) -> "WordVectors":
        counts = np.concatenate([self.counts, np.zeros(len(words), dtype=np.int64)])
        return replace(self, words=self.words + words, matrix=np.concatenate([self.matrix, matrix]), counts=counts)

    def shareable(self) -> "WordVectors":
        """For a saved model: sorted, with no counts and no rare word of the text. `unseen_vectors` remakes the rest."""
        listed = len(self.words) if self.listed_rows is None else self.listed_rows
        common = set(common_words(self.lang or "")) if self.origin["from"] == "encoder" else ()
        rows = [row for key, row in sorted(self.rows.items()) if row < listed or key in common]
        words, counts = [self.words[row] for row in rows], np.zeros(len(rows), dtype=np.int64)
        return replace(self, words=words, matrix=self.matrix[rows], counts=counts, listed_rows=None)

    def save(self, path: Path) -> None:
        about = {"lang": self.lang, "mean": self.mean.tolist(), "origin": self.origin, "listed_rows": self.listed_rows}
        schema = VECTORS.with_metadata({**VECTORS.metadata, ORIGIN_KEY: json.dumps(about)})
        write_table(pa.table([self.words, self.counts, list_column(self.matrix)], schema=schema), path)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        table = read_table(path, VECTORS)
        about = json.loads(table.schema.metadata[ORIGIN_KEY])
        words, counts = table["word"].to_pylist(), table["count"].to_numpy()
        mean = np.array(about["mean"], dtype=np.float32)
        matrix = column_matrix(table["vector"]) if words else np.empty((0, len(mean)), dtype=np.float32)
        return cls(about["lang"], words, matrix, counts, mean, about["origin"], about.get("listed_rows"))


def unseen_vectors(vectors: WordVectors, embedder: Embedder | None, keys: Sequence[str]) -> Matrix:
    """Vectors for words that have no row: a phrase's from its words, others from the embedder, or else zeros."""
    matrix = np.zeros((len(keys), vectors.matrix.shape[1]), dtype=np.float32)
    rest = []
    for position, key in enumerate(keys):
        parts = re.split("[ -]", key) if embedder is None else key.split(" ")
        if all(part in vectors.rows for part in parts):
            matrix[position] = unit(vectors.matrix[[vectors.rows[part] for part in parts]].sum(axis=0))
        else:
            rest.append(position)
    if embedder and rest:
        matrix[rest] = vectors.standardise(embedder([keys[position] for position in rest]))
    return matrix
