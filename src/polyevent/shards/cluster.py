"""Running shards on a Dask cluster. Dask itself gives a dead worker's shards to another."""

import importlib
import logging
import operator
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

import distributed

from polyevent.errors import PolyeventError, TransientError
from polyevent.shards.settings import ClusterSettings
from polyevent.shards.versions import installed_versions
from polyevent.shards.workers import Connect, S

log = logging.getLogger(__name__)

SHARDS_PER_THREAD = 2  # shards under way for each of the cluster's threads
POLL_SECONDS = 1


@contextmanager
def connected(settings: ClusterSettings, connect: Connect | None) -> Iterator[Any]:
    with ExitStack() as stack:
        try:
            client = stack.enter_context(
                connect(settings)
                if connect
                else distributed.Client(settings.scheduler, timeout=settings.wait_seconds, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise (TransientError if isinstance(error, OSError) else PolyeventError)(
                f"{settings.scheduler}: no Dask scheduler answers ({error}). "
                "Start it, or correct cluster.scheduler; without that setting, work is local."
            ) from error
        yield client


def results(
    client: Any, settings: ClusterSettings, task: Callable[[Any], bytes] | None, shards: Iterator[S]
) -> Iterator[tuple[S, bytes]]:
    """Only a few shards are under way at once, so memory does not grow with the corpus."""
    running: dict[Any, S] = {}
    finished = threading.Event()
    with _wrap_connection_errors(settings):
        threads = _wait_for_threads(client, settings)
        _check_workers(client)
    while True:
        while len(running) < SHARDS_PER_THREAD * threads and (shard := next(shards, None)) is not None:
            with _wrap_connection_errors(settings):
                running[future := client.submit(task or operator.call, shard, key=f"shard-{uuid.uuid4().hex}")] = shard
                future.add_done_callback(lambda _: finished.set())
        if not running:
            return
        finished.wait(POLL_SECONDS)
        finished.clear()
        for future in [future for future in running if future.done()]:
            with _wrap_connection_errors(settings):
                content = _shard_result(running[future].name, future)
            yield running.pop(future), content
        with _wrap_connection_errors(settings):
            threads = _wait_for_threads(client, settings)


@contextmanager
def _wrap_connection_errors(settings: ClusterSettings) -> Iterator[None]:
    try:
        yield
    except (CancelledError, distributed.comm.CommClosedError, distributed.client.ClosedClientError, OSError) as error:
        raise TransientError(
            f"{settings.scheduler}: the cluster was lost ({error!r:.200}). Run again: finished shards are kept."
        ) from error


def _shard_result(name: str, future: Any) -> bytes:
    try:
        return bytes(future.result())
    except distributed.KilledWorker as error:
        raise PolyeventError(
            f"shard {name}: several workers died while they had it. Give them more memory, and see their logs."
        ) from error


def _wait_for_threads(client: Any, settings: ClusterSettings) -> int:
    deadline, said = time.monotonic() + settings.wait_seconds, False
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            raise TransientError(
                f"{settings.scheduler}: has had no workers for {settings.wait_seconds:g} seconds. "
                "Start some with `dask worker`, or raise cluster.wait_seconds."
            )
        if not said:
            log.warning("%s: waiting for a worker.", settings.scheduler)
        said = True
        time.sleep(POLL_SECONDS)
    return int(threads)


def _check_workers(client: Any) -> None:
    """Before a shard is sent, which another release could not even unpack. Each shard checks its own worker again."""
    wanted = installed_versions()

    def problem() -> str | None:  # a local function is pickled by value, so it runs where this package is missing
        try:
            importlib.import_module("polyevent.shards.on_worker").check_versions(wanted)
        except ImportError:
            return "has another version of polyevent, or none. Install this one there, and restart it."
        except Exception as error:
            return str(error)
        return None

    answers = {"the scheduler": client.run_on_scheduler(problem), **client.run(problem, on_error="ignore")}
    for address, found in answers.items():
        if found:
            raise PolyeventError(f"{address}: {found}")
