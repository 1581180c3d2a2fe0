"""File locks between processes. The system frees a lock when its holder ends, however that happens."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path


def hold_lock(path: Path, when_busy: Callable[[], object]) -> AbstractContextManager[object]:
    """Take the lock, for a `with` block. If another process has it, call `when_busy`, and wait unless that raises."""
    import filelock  # slow to import

    lock = filelock.FileLock(path)
    try:
        return lock.acquire(blocking=False)
    except filelock.Timeout:
        when_busy()
        return lock.acquire()
