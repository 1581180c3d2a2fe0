"""The C library's allocator, for a process that makes and frees the same arrays for every batch."""

import functools

LARGEST_REUSED = 31 << 20  # bytes: just under the most that glibc accepts


@functools.cache
def reuse_freed_memory() -> None:
    """glibc maps a block afresh if it is larger than any freed so far (see M_MMAP_THRESHOLD in mallopt(3)).

    The page faults then take a tenth of the fast model's time. This block is never touched, so it costs nothing.
    """
    bytes(LARGEST_REUSED)
