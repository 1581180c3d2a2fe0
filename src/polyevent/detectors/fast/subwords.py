"""Dividing words into an encoder's subwords, longest first, with NumPy alone."""

from collections.abc import Sequence

import numpy as np

from polyevent.detectors.fast.features import BASE, Bags, Spellings, mixed
from polyevent.detectors.fast.words import Integers, firsts_of, lengths_of, ranges

LONGEST = 17  # characters, with the edge before a word
MOST = 12  # of one word's subwords count: a longer word is a code or a link, and its n-grams speak for it


def _prefix_hashes(codes: np.ndarray, starts: Integers, lengths: Integers) -> np.ndarray:
    """For each start, one after another, the hashes of its first character, its first two, and so on."""
    places = ranges(np.zeros_like(starts), lengths)
    sums = np.cumsum(mixed(codes[ranges(starts, lengths)] * BASE + places.astype(np.uint64)))
    return sums - np.repeat(np.append(np.uint64(0), sums)[firsts_of(lengths)], lengths)


def subword_hashes(subwords: Sequence[str]) -> np.ndarray:
    """One that opens a word starts with `EDGE`. Stored models depend on every detail of this."""
    codes, lengths = np.frombuffer("".join(subwords).encode("utf-32-le"), dtype=np.uint32), lengths_of(subwords)
    return _prefix_hashes(codes.astype(np.uint64), firsts_of(lengths), lengths)[np.cumsum(lengths) - 1]


def subwords_of(spellings: Spellings, hashes: np.ndarray) -> Bags:
    """Each word's subwords, as places in the sorted `hashes`. A character that opens none is passed over."""
    starts, ends = spellings.edges[:-1], spellings.edges[1:]
    found, form_ids = np.full((len(starts), MOST), -1), np.arange(len(starts))
    for turn in range(MOST if len(hashes) else 0):
        lengths = np.minimum(ends - starts, LONGEST)
        prefixes = _prefix_hashes(spellings.codes, starts, lengths)
        order, rows = np.argsort(prefixes), np.empty(len(prefixes), dtype=np.int64)  # sorted keys are found sooner
        rows[order] = np.searchsorted(hashes[:-1], prefixes[order])
        firsts = firsts_of(lengths)
        sizes = np.maximum.reduceat(ranges(np.ones_like(starts), lengths) * (hashes[rows] == prefixes), firsts)
        found[form_ids, turn] = np.where(sizes, rows[firsts + sizes - 1], -1)
        starts = starts + np.maximum(sizes, 1)
        if not (going := starts < ends).any():
            break
        starts, ends, form_ids = starts[going], ends[going], form_ids[going]
    return Bags(found[found >= 0], (found >= 0).sum(axis=1))
