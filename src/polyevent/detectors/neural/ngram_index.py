"""The cosines between a word and a dictionary's entries, as TF-IDF vectors of character n-grams."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

SIZES = (2, 3, 4)


def ngrams_of(phrase: str) -> list[str]:
    """Of each word, with a space on either side."""
    words = [f" {word} " for word in phrase.split()]
    return [word[start : start + size] for word in words for size in SIZES for start in range(len(word) - size + 1)]


class NgramIndex:
    """In NumPy alone, since scikit-learn and SciPy would add half to the runtime's size."""

    def __init__(self, entries: Sequence[str]) -> None:
        listed, self._size = list(map(ngrams_of, entries)), len(entries)
        ngrams = list(itertools.chain.from_iterable(listed))
        self._ids = dict(zip(dict.fromkeys(ngrams), itertools.count()))
        ids = np.fromiter(map(self._ids.__getitem__, ngrams), np.int64, len(ngrams))
        rows = np.repeat(np.arange(self._size), list(map(len, listed)))
        cells, counts = np.unique(ids * self._size + rows, return_counts=True)
        ids, self._rows = np.divmod(cells, self._size)
        frequencies = np.bincount(ids)
        idf = np.log((1 + self._size) / (1 + frequencies)) + 1
        weights = counts * idf[ids]
        self._weights = weights / np.sqrt(np.bincount(self._rows, weights**2))[self._rows]
        self._idf, self._starts = idf.tolist(), [0, *frequencies.cumsum().tolist()]

    def cosines(self, phrase: str) -> np.ndarray:
        """One for each entry. The phrase's n-grams that are in no entry lower them all."""
        sums, squares, rarest = np.zeros(self._size), 0.0, math.log(1 + self._size) + 1
        for ngram, count in Counter(ngrams_of(phrase)).items():
            number = self._ids.get(ngram)
            weight = count * (rarest if number is None else self._idf[number])
            squares += weight**2
            if number is not None:
                cells = slice(self._starts[number], self._starts[number + 1])
                sums[self._rows[cells]] += weight * self._weights[cells]
        return sums / math.sqrt(squares or 1)
