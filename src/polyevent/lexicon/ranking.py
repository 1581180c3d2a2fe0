"""Putting each word's translations in order of likelihood, which published dictionaries do not."""

import logging
import math
from collections.abc import Callable, Sequence

import numpy as np

from polyevent.languages import base_language
from polyevent.lexicon.dictionaries import Dictionary
from polyevent.lexicon.vectors import Matrix

log = logging.getLogger(__name__)

# A further dictionary that agrees counts 1. So does ten times the frequency, times this, and a cosine of 1, times that.
FREQUENCY_WEIGHT = 0.5
SIMILARITY_WEIGHT = 4.0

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
    pairs = [(word, own) for word, others in dictionary.items() if len(others) > 1 for own in others]
    scores = np.array(
        [dictionary[word][own] + FREQUENCY_WEIGHT * math.log10(frequencies.get(own, 1e-7)) for word, own in pairs]
    )
    for start in range(0, len(pairs) if embed else 0, 1 << 14):
        assert embed is not None
        words, translations = map(embed, zip(*pairs[start : start + (1 << 14)], strict=True))
        scores[start : start + (1 << 14)] += SIMILARITY_WEIGHT * (words * translations).sum(axis=1)
    score = dict(zip(pairs, scores.tolist(), strict=True))
    return {
        word: sorted(others, key=lambda own: (own == word, -score.get((word, own), 0)))
        for word, others in dictionary.items()
        if list(others) != [word]
    }
