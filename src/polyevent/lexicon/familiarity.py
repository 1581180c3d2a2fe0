"""How well an encoder knows a language, measured with a dictionary and no labels."""

import numpy as np

from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.lexicon.vectors.table import Embedder, unit

PROBE_WORDS = 400
FEWEST_WORDS = 20  # a smaller glossary counts as this many, so that a lucky match says little
FUNCTION_WORDS = 100  # the most common words, which dictionaries translate poorly


def familiarity(dictionary: Dictionary, source: str, embed: Embedder) -> float:
    """P@1 in percent: how often a translation's nearest neighbour among 400 source words is the word it translates.

    The words are the most common that the dictionary has. A small glossary is filled up with other common words.
    """
    common = common_words(source)[FUNCTION_WORDS:]
    listed = dict.fromkeys(word for word in (*common, *dictionary) if word in dictionary)
    tested = [word for word in listed if word not in dictionary[word]][:PROBE_WORDS]
    if len(tested) < 2:
        return 0.0
    words = list(dict.fromkeys([*tested, *common]))[:PROBE_WORDS]
    translations, sources = embed([next(iter(dictionary[word])) for word in tested]), embed(words)
    cosines = unit(translations - translations.mean(axis=0)) @ unit(sources - sources.mean(axis=0)).T
    return float(100 * np.sum(cosines.argmax(axis=1) == np.arange(len(tested))) / max(len(tested), FEWEST_WORDS))
