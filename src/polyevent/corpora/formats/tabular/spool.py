"""Holding batches on disk, for writers whose header depends on every document."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

from polyevent.compute.batches import batch_documents
from polyevent.document import Document

BATCH = 512  # documents
BATCH_CHARACTERS = 1 << 20


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return batch_documents(documents, BATCH, BATCH_CHARACTERS)


class Spool:
    """Gives back what was added, in order. The file has no name, so no other pickle can be loaded."""

    def __enter__(self) -> "Spool":
        self._file, self._count = tempfile.TemporaryFile(), 0
        return self

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def add(self, item: Any) -> None:
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
