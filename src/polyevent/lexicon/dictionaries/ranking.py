"""Putting each word's translations in order of likelihood, which published dictionaries do not."""

import logging
import math
from collections.abc import Callable, Sequence

import numpy as np

from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.table import Matrix

log = logging.getLogger(__name__)

# Each dictionary that lists a pair counts 1.
FREQUENCY_WEIGHT = 1.0  # for ten times the frequency
SIMILARITY_WEIGHT = 4.0  # for a cosine of 1
RARE = 1e-7  # the frequency of a word that is not listed
BLOCK = 1 << 14  # pairs

Embed = Callable[[Sequence[str]], Matrix]  # unit vectors, in one space for all languages


def _frequencies(lang: str) -> dict[str, float]:
    import wordfreq

    if base_language(lang) not in wordfreq.available_languages("small"):
        log.warning("%s has no list of word frequencies, so they play no part in ranking its translations.", lang)
        return {}
    return wordfreq.get_frequency_dict(base_language(lang), "small")


def rank(dictionary: Dictionary, lang: str, embed: Embed | None = None) -> dict[str, list[str]]:
    """By agreement between dictionaries, frequency and vector similarity. A copy of the word itself comes last."""
    frequencies = _frequencies(lang)
    pairs = [(word, other) for word, others in dictionary.items() if len(others) > 1 for other in others]
    scores = np.array(
        [dictionary[word][other] + FREQUENCY_WEIGHT * math.log10(frequencies.get(other, RARE)) for word, other in pairs]
    )
    if embed:
        for block in (slice(start, start + BLOCK) for start in range(0, len(pairs), BLOCK)):
            words, translations = map(embed, zip(*pairs[block], strict=True))
            scores[block] += SIMILARITY_WEIGHT * (words * translations).sum(axis=1)
    score = dict(zip(pairs, scores.tolist(), strict=True))
    return {
        word: sorted(others, key=lambda other: (other == word, -score.get((word, other), 0)))
        for word, others in dictionary.items()
        if list(others) != [word]
    }
