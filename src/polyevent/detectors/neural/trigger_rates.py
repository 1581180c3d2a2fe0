"""Making a glossary: a dictionary turned round, with how often each entry's translations are triggers."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from polyevent.detectors.examples import Example
from polyevent.io.tables import declare
from polyevent.lexicon.dictionaries.inflection import lemmatiser
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.lexicon.vectors.table import list_column
from polyevent.text.spelling import has_letters, is_translation, word_key

GLOSSARY = declare(
    "glossary",
    [
        ("entry", pa.string()),  # in the target language
        ("gloss", pa.string()),  # its most common translation
        ("prior", pa.float32()),  # log odds against a typical entry, from how common its translations are
        ("events", pa.list_(pa.float32())),  # for each type, the chance that it is a trigger
    ],
)
RANKED_WORDS = 50_000
LEMMA_COUNT = 10  # a word's rate starts as its lemma's, as if from this many occurrences
DAMPING = 0.75  # the power to which a frequency is raised
PHRASE_SHARE = 0.7  # of the rate of a phrase's likeliest word
UNKNOWN, KNOWN = 10, 40  # an encoder's `familiarity` with a language


class TriggerRates:
    """For each source word and type, the share of its occurrences that are triggers."""

    def __init__(self, examples: Iterable[Example], lang: str, types: Sequence[str]) -> None:
        self._lemma, self._none = lemmatiser(lang), np.zeros((2, len(types)))
        self._ranks = {word: rank for rank, word in enumerate(common_words(lang, RANKED_WORDS), 1)}
        # For each type: the triggers, then the occurrences in corpora that cover it.
        self._words, self._lemmas = (defaultdict[str, np.ndarray](self._none.copy) for _ in range(2))
        for example in examples:
            weight = example.expected_draws(negatives=1)
            covered = weight * np.array([example.supervision.looked_for(name) for name in types])
            for word, label in zip(example.words, example.labels, strict=True) if weight else ():
                counts = self._words[word_key(word, lang)]
                counts[1] += covered
                if label.types and not label.continues:
                    counts[0] += covered * np.isin(types, label.types)
        for word, counts in self._words.items():
            self._lemmas[self._lemma(word)] += counts
        self.of = functools.cache(self._of)

    def _of(self, phrase: str) -> np.ndarray:
        if len(words := phrase.split()) > 1:
            return PHRASE_SHARE * max(map(self.of, words), key=np.sum)
        triggers, seen = self._lemmas.get(self._lemma(phrase), self._none)
        word_triggers, word_seen = self._words.get(phrase, self._none)
        return (word_triggers + LEMMA_COUNT * triggers / (seen + 1)) / (word_seen + LEMMA_COUNT)

    def commonness(self, phrase: str) -> float:
        """Its damped frequency, by Zipf's law from a public list."""
        return self._ranks.get(phrase, 2 * RANKED_WORDS) ** -DAMPING


def glossary_weight(familiarity: float) -> float:
    """From 1 for a language that the encoder never saw, to 0 for one that it knows well."""
    return round(float(np.interp(familiarity, [UNKNOWN, KNOWN], [1, 0])), 2)


def glossary_table(dictionary: Dictionary, rates: TriggerRates) -> pa.Table:
    sources = defaultdict(list)
    for word, entries in dictionary.items():
        for entry in entries:
            if is_translation(word, entry) and has_letters(entry) and has_letters(word):
                sources[entry].append(word)
    if not sources:
        return GLOSSARY.empty_table()
    words = list(itertools.chain.from_iterable(sources.values()))
    firsts = np.cumsum([0, *map(len, sources.values())])[:-1]
    weights = np.array(list(map(rates.commonness, words)))
    totals = np.add.reduceat(weights, firsts)
    events = np.add.reduceat(weights[:, None] * list(map(rates.of, words)), firsts) / totals[:, None]
    priors = DAMPING * np.log(totals)
    glosses = [max(words, key=rates.commonness) for words in sources.values()]
    columns = [list(sources), glosses, priors - np.median(priors), list_column(events.round(3).astype(np.float32))]
    return pa.table(columns, schema=GLOSSARY)
