"""Python's garbage collector, set for a process that loads large libraries and holds a corpus."""

import atexit
import gc

YOUNG_OBJECTS = 200_000  # between collections. At Python's 700, a fifth of a short stage goes on walking live objects


def collect_seldom() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # or all of them are walked again on the way out
