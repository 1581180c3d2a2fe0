"""Taking turns. The system frees a lock when its holder ends, however that happens."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from polyevent.workspace.output import say


@contextmanager
def turn(lock: Path, holder: str) -> Iterator[None]:
    lock.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("a") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for {holder} to end.")
            fcntl.flock(stream, fcntl.LOCK_EX)
        yield
