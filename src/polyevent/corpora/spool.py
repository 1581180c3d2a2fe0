"""Holding batches on disk, for writers whose header depends on every document."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")

BATCH = 2048


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, BATCH)):
        yield batch


class Spool:
    """Gives back what was added, in order. The file has no name, so only our own pickles are ever loaded."""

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
