"""Where shards run: in this process, or on the workers of a Dask scheduler. Dask is imported only for the second."""

from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Protocol, TypeVar

from polyevent.shards.settings import ClusterSettings


class Shard(Protocol):
    """A piece of work that carries its own text, and gives a Parquet file's bytes."""

    @property
    def name(self) -> str: ...

    def __call__(self) -> bytes: ...


S = TypeVar("S", bound=Shard)
Connect = Callable[[ClusterSettings], AbstractContextManager[Any]]  # gives a Dask client


@dataclass(frozen=True)
class Workers:
    """A flow may give a `task` that calls each shard, and its own way to `connect`."""

    settings: ClusterSettings = field(default_factory=ClusterSettings)
    task: Callable[[Any], bytes] | None = None
    connect: Connect | None = None

    def results(self, shards: Iterable[S]) -> Generator[tuple[S, bytes], None, None]:
        """In the order in which they finish. With no shards, no scheduler is asked."""
        shards = iter(shards)
        if not self.settings.scheduler:
            yield from ((shard, self.task(shard) if self.task else shard()) for shard in shards)
        elif (first := next(shards, None)) is not None:
            from polyevent.shards import cluster

            with cluster.connected(self.settings, self.connect) as client:
                yield from cluster.results(client, self.settings, self.task, chain([first], shards))
