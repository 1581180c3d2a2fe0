"""Batches of like length, so that little of each is padding."""

from collections.abc import Iterable, Sequence


def by_length(lengths: Sequence[int], size: int, order: Iterable[int] | None = None) -> list[list[int]]:
    """Positions, in batches whose padded lengths add up to about `size`. Ties keep their `order`."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)) if order is None else order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[position] > size:
            batches.append([])
        batches[-1].append(position)
    return batches
