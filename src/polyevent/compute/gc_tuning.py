"""Python's garbage collector, set for a process that loads large libraries and holds a corpus."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 200_000  # between collections. At Python's 700, a fifth of a short stage goes on walking live objects
NEVER = 2**31 - 1


def collect_seldom() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # or all of them are walked again on the way out


@contextmanager
def collecting_seldom(young_objects: int = YOUNG_OBJECTS) -> Iterator[None]:
    """For one block, leaving the calling program's threshold as it was."""
    before = gc.get_threshold()
    if raised := 0 < before[0] < young_objects:  # not if it is off, or another thread has raised it
        gc.set_threshold(young_objects)
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(*before)
