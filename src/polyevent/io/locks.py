"""Taking turns. The system frees a lock when its holder ends, however that happens."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def hold_lock(lock: Path, when_busy: Callable[[], object]) -> Iterator[None]:
    """If another process has it, call `when_busy`, and then wait unless that raises."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("a") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            when_busy()
            fcntl.flock(stream, fcntl.LOCK_EX)
        yield
