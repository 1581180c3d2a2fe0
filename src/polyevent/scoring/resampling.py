"""Bootstrap and approximate randomisation over documents.

Both only re-add the documents' counts. Documents with equal counts are interchangeable, so a round draws how many of
each group it takes: the cost follows the number of distinct rows, and the order of the documents does not matter.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from polyevent.errors import PolyeventError
from polyevent.scoring.counts import Array, f1_of

_DRAWS_AT_ONCE = 1 << 17
_WORD_BITS = 64


def bootstrap_interval(rows: Array, rounds: int, seed: int) -> tuple[float, float]:
    """The 95% percentile interval of F1, drawing documents with replacement."""
    groups, sizes = _group(rows)
    random = _generator(rounds, seed)
    f1 = [f1_of(random.multinomial(len(rows), sizes / len(rows), n) @ groups) for n in _batches(rounds, len(groups))]
    low, high = np.percentile(np.concatenate(f1), [2.5, 97.5]).tolist()
    return low, high


def difference_interval(a: Array, b: Array, rounds: int, seed: int) -> tuple[float, float]:
    """The same for B's F1 less A's, when a row of each is one document."""
    groups, sizes = _group(np.hstack([a, b]))
    totals = _generator(rounds, seed).multinomial(len(a), sizes / len(a), rounds) @ groups
    low, high = np.percentile(f1_of(totals[:, 3:]) - f1_of(totals[:, :3]), [2.5, 97.5]).tolist()
    return low, high


def randomisation_p_value(a: Array, b: Array, rounds: int, seed: int) -> float:
    """How often F1 differs at least as much, either way, when a coin decides for each document whether to swap."""
    # A swap flips the sign of the document's difference, so a difference and its negative belong to one group.
    differences = np.round(a - b, 12)
    differences *= np.sign(np.where(differences[:, 0] != 0, differences[:, 0], differences[:, 1]))[:, None]
    groups, sizes = _group(differences)
    small = sizes <= _WORD_BITS
    masks = np.uint64(2**_WORD_BITS - 1) >> (_WORD_BITS - sizes[small]).astype(np.uint64)
    few, many, unswapped, both = groups[small], groups[~small], sizes @ groups, (a + b).sum(axis=0)
    observed = abs(f1_of(a.sum(axis=0)) - f1_of(b.sum(axis=0)))
    random = _generator(rounds, seed)
    extreme = 0
    for n in _batches(rounds, len(groups)):
        # The bits of one random word toss all the coins of a small group, far quicker than a binomial draw.
        swapped = np.bitwise_count(random.bit_generator.random_raw((n, len(masks))) & masks) @ few
        swapped += random.binomial(sizes[~small], 0.5, (n, len(many))) @ many
        gap = unswapped - 2 * swapped
        extreme += int((abs(f1_of(both + gap) - f1_of(both - gap)) >= observed - 1e-9).sum())
    return (extreme + 1) / (rounds + 1)


def _group(rows: Array) -> tuple[Array, NDArray[np.intp]]:
    """The distinct rows and how often each occurs. `np.unique(axis=0)` is several times slower."""
    rows = rows[np.lexsort(rows.T)]
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)])
    return rows[starts], np.diff(starts, append=len(rows))


def _generator(rounds: int, seed: int) -> np.random.Generator:
    if rounds < 1 or seed < 0:
        raise PolyeventError(f"cannot resample {rounds} rounds with seed {seed}. Use rounds from 1 and a seed from 0.")
    return np.random.default_rng(seed)


def _batches(rounds: int, width: int) -> Iterator[int]:
    step = max(_DRAWS_AT_ONCE // width, 1)
    return (min(step, rounds - done) for done in range(0, rounds, step))
