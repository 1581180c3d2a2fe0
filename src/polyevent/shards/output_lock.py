"""One job at a time on an output folder. Another waits, and then finds the first one's work done."""

import itertools
import logging
import random
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from polyevent.errors import PolyeventError, TransientError
from polyevent.io.locks import hold_lock
from polyevent.io.remote import wrap_storage_errors
from polyevent.shards.folder import Folder

log = logging.getLogger(__name__)

LEASE_SECONDS = 60.0  # of silence, after which a job is taken for dead
WAITING = "%s: another job has this output. Waiting for it to end."


@contextmanager
def lock_output(folder: Folder, inner: str) -> Iterator[Callable[[], None]]:
    """Gives a function that raises if the lock has been lost. The subfolder `inner` is for the lock alone."""
    folder.make(inner)
    with ExitStack() as stack:
        if not folder.local:
            yield stack.enter_context(_leased(folder, inner))
            return
        with wrap_storage_errors(folder):
            stack.enter_context(hold_lock(folder.local / inner / "lock", lambda: log.warning(WAITING, folder)))
        yield lambda: None


@contextmanager
def _leased(folder: Folder, inner: str) -> Iterator[Callable[[], None]]:
    """A job writes a lease file, and holds the lock if no other is there. It rewrites the file as a heartbeat.

    That needs neither conditional writes nor clocks that agree: only that a listing shows what has been written.
    """
    lease, ended = f"{inner}/{uuid.uuid4().hex}", threading.Event()

    def check() -> None:
        if lease not in folder.sizes(inner):
            raise TransientError(f"{folder}: another job took this output while this one was silent. Run again.")

    def renew() -> None:
        for beat in itertools.count(1):
            if ended.wait(LEASE_SECONDS / 6):
                return
            with suppress(PolyeventError):  # the job's own next check reports it
                check()
                folder.write(lease, b"%d" % beat)

    renewing = threading.Thread(target=renew, daemon=True)
    try:
        _claim(folder, inner, lease)
        renewing.start()
        yield check
    finally:
        ended.set()
        if renewing.is_alive():
            renewing.join()
        with suppress(PolyeventError):  # then it runs out by itself
            folder.remove(lease)


def _claim(folder: Folder, inner: str, lease: str) -> None:
    first_seen: dict[tuple[str, bytes | None], float] = {}
    while True:
        if not (others := folder.sizes(inner)):
            folder.write(lease, b"0")
            if list(folder.sizes(inner)) == [lease]:
                return
            folder.remove(lease)  # two came at once, and each backs off for its own time
        elif not first_seen:
            log.warning(WAITING, folder)
        states = [(name, folder.read(name)) for name in others]
        first_seen = {state: first_seen.get(state, time.monotonic()) for state in states}
        for (name, _), since in first_seen.items():
            if time.monotonic() - since > LEASE_SECONDS:
                folder.remove(name)
        time.sleep(random.SystemRandom().uniform(0.5, 1.5) * LEASE_SECONDS / 30)
