"""A word as rows of one table: hashes of itself, of its character n-grams and of its case."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyevent.detectors.fast.words import Integers, firsts_of, ranges
from polyevent.text.spelling import word_key

SIZES = (3, 4, 5)
SYLLABLES = 0x2E80  # from here on a character is a syllable or more, so one or two of them are n-grams too
EDGE = "\n"
BASE, MIXER = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)


class Bags(NamedTuple):
    rows: Integers  # each word's, one word after another
    sizes: Integers

    @classmethod
    def concatenate(cls, parts: Sequence["Bags"]) -> "Bags":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, form_ids: Integers, firsts: Integers | None = None) -> "Bags":
        """`firsts` is `firsts_of(self.sizes)`, for a caller that takes often."""
        firsts, sizes = firsts_of(self.sizes) if firsts is None else firsts, self.sizes[form_ids]
        return Bags(self.rows[ranges(firsts[form_ids], sizes)], sizes)


class Spellings(NamedTuple):
    """The keys of words, with `EDGE` before, between and after them."""

    lang: str
    codes: np.ndarray
    edges: Integers
    is_lower: np.ndarray

    @classmethod
    def of(cls, forms: Sequence[str], lang: str) -> "Spellings":
        keys = word_key(EDGE.join(["", *forms, ""]).replace("\0", "\1"), lang)
        codes = np.frombuffer(keys.encode("utf-32-le", "replace"), dtype=np.uint32).astype(np.uint64)
        codes[(codes > ord("0")) & (codes <= ord("9"))] = ord("0")
        is_lower = np.fromiter(map(str.islower, forms), bool, len(forms))
        return cls(lang, codes, np.flatnonzero(codes == ord(EDGE)), is_lower)


def bags_of(spellings: Spellings, bits: int) -> Bags:
    """For a table of 2**bits rows. Stored models depend on every detail of this."""
    lang, codes, edges, is_lower = spellings
    form_ids = np.cumsum(codes == ord(EDGE)) - 1
    starts, lengths = edges[:-1], np.diff(edges)  # with the edge before the word
    salt = np.uint64(zlib.crc32(lang.encode()))

    # A row for each start and a column for each kind of feature, so that a word's features come out together.
    count = len(codes) - 1
    hashes = np.zeros((count, max(SIZES) + 2), dtype=np.uint64)
    wanted = np.zeros(hashes.shape, dtype=bool)
    room = np.repeat(edges[1:], lengths) - np.arange(count) + 1  # characters up to the word's closing edge
    padded, rolling = np.pad(codes, (0, max(SIZES))), np.full(count, salt, dtype=np.uint64)
    for size in range(1, max(SIZES) + 1):
        hashes[:, size - 1] = rolling = rolling * BASE + padded[size - 1 : size - 1 + count]
        wanted[:, size - 1] = room >= size if size in SIZES else padded[size - 1 : size - 1 + count] >= SYLLABLES
    if len(starts):
        places = ranges(np.ones_like(lengths), lengths).astype(np.uint64)
        hashes[starts, -2] = np.add.reduceat(mixed(mixed(codes[:-1] + salt) + places), starts)
        hashes[starts, -1] = salt + is_lower
        wanted[starts, -2:] = True
    sizes = np.bincount(form_ids[:-1], wanted.sum(axis=1), len(starts)).astype(np.int64)
    return Bags((mixed(hashes[wanted]) >> np.uint64(64 - bits)).astype(np.int64), sizes)


def mixed(hashes: np.ndarray) -> np.ndarray:
    hashes = hashes * MIXER
    return (hashes ^ (hashes >> np.uint64(32))) * MIXER


def vectors_of(table: np.ndarray, scales: np.ndarray, bags: Bags) -> np.ndarray:
    return sum_bags(table, bags) * scales / np.sqrt(bags.sizes.clip(min=1))[:, None]


def sum_bags(table: np.ndarray, bags: Bags) -> np.ndarray:
    """Each bag's sum of an integer table's rows, which is exact. Bags of one size are added up together."""
    sums, firsts = np.empty((len(bags.sizes), table.shape[1]), dtype=np.float32), firsts_of(bags.sizes)
    order = np.argsort(bags.sizes, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(bags.sizes[order])) + 1) if len(order) else ():
        size = int(bags.sizes[group[0]])
        rows = table.take(bags.rows[np.arange(size)[:, None] + firsts[group]], axis=0)
        sums[group] = rows.sum(axis=0, dtype=np.int16 if size < 256 else np.int64)
    return sums
