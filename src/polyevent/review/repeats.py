"""Recognising a copy, a near-copy or a part of some texts, whatever its case, digits, punctuation and spacing."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

SHINGLE = 16  # letters
PADDING = 10  # at both ends of a text, so that a few letters there make a shingle
REPEATED_SHARE = 0.7  # of a repeat's letters, which lie in shingles of one known text
PIECED_SHARE = 0.95  # or of several. Stock phrases alone cover much of a new sentence
COMMON = 32  # a shingle that so many texts have is taken to be in all

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SYLLABLE = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_POWERS = np.cumprod(np.full(SHINGLE, 0x9E3779B97F4A7C15, np.uint64))


def letters_of(text: str) -> str:
    """A Chinese, Japanese or Korean character counts as two letters."""
    letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _SYLLABLE.sub(r"\g<0>\g<0>", letters)


def _shingles(letters: str) -> np.ndarray:
    """A hash of each run of `SHINGLE` letters."""
    codes = np.frombuffer(letters.center(len(letters) + 2 * PADDING).encode("utf-32-le"), np.uint32)
    return np.convolve(codes.astype(np.uint64), _POWERS, "valid")


def _covered_share(is_known: np.ndarray) -> float:
    return float((np.convolve(is_known, np.ones(SHINGLE))[PADDING:-PADDING] > 0).mean())


class KnownTexts:
    """Many texts, given at once, in 12 bytes a letter."""

    def __init__(self, texts: Iterable[str]) -> None:
        parts = [np.full(COMMON, np.iinfo(np.uint64).max, np.uint64)]  # so that every search ends inside the array
        for text in texts:
            short_lines = (line for line in map(letters_of, text.splitlines()) if len(line) < SHINGLE)
            parts += (np.unique(_shingles(letters)) for letters in dict.fromkeys([letters_of(text), *short_lines]))
        shingles = np.concatenate(parts)
        order = shingles.argsort()
        self._shingles = shingles[order]
        self._text_ids = np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, parts)))[order]

    def has(self, letters: str) -> bool:
        if len(self._shingles) == COMMON:
            return False
        shingles = _shingles(letters)
        firsts = self._shingles.searchsorted(shingles)
        if not REPEATED_SHARE <= (share := _covered_share(self._shingles[firsts] == shingles)) < PIECED_SHARE:
            return share >= PIECED_SHARE
        rows = firsts[:, None] + np.arange(COMMON)
        matches, text_ids = self._shingles[rows] == shingles[:, None], self._text_ids[rows]
        candidates, votes = np.unique(text_ids[matches], return_counts=True)
        in_closest = (matches & (text_ids == candidates[votes.argmax()])).any(axis=1)
        return _covered_share(in_closest | matches[:, -1]) >= REPEATED_SHARE


class ChosenTexts:
    """A few texts, given one by one."""

    def __init__(self) -> None:
        self._shingles: set[int] = set()

    def add_if_new(self, text: str) -> bool:
        shingles = _shingles(letters_of(text)).tolist()
        if _covered_share(np.array([shingle in self._shingles for shingle in shingles])) >= REPEATED_SHARE:
            return False
        self._shingles.update(shingles)
        return True
