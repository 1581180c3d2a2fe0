"""An encoder's subword vectors, left on disk. They are most of a multilingual model, and a text needs few of them."""

import os
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson

from polyevent.errors import PolyeventError

TENSOR = "embeddings.word_embeddings.weight"
DTYPES = {"F16": "<f2", "F32": "<f4"}


class SubwordTable:
    """Rows are read one by one. safetensors would map the file, and soon all of it would count as resident memory."""

    def __init__(self, path: Path) -> None:
        """`path` is a safetensors file: the length of a JSON header, the header, and then the tensors' bytes."""
        self._path, self._file = path, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        length = int.from_bytes(os.pread(self._file, 8, 0), "little")
        tensor = orjson.loads(os.pread(self._file, length, 8))[TENSOR]
        self._start, self._dtype = 8 + length + tensor["data_offsets"][0], np.dtype(DTYPES[tensor["dtype"]])
        self._rows, self.width = tensor["shape"]

    def rows(self, ids: Sequence[int]) -> np.ndarray:
        size = self.width * self._dtype.itemsize
        content = b"".join([os.pread(self._file, size, self._start + row * size) for row in ids])
        if max(ids) >= self._rows or len(content) < len(ids) * size:
            raise PolyeventError(f"{self._path}: lacks subwords that its tokenizer has. Copy the whole model again.")
        return np.frombuffer(content, self._dtype).reshape(len(ids), self.width).astype(np.float32)
