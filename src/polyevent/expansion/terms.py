"""Sentences as terms: single words, and the phrases that are known to be triggers."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyevent.detectors.examples import Example
from polyevent.lexicon.dictionaries.inflection import lemmatiser
from polyevent.text.spelling import word_key

Lemmas = tuple[str, ...]

LOWER_CASE_SHARE = 0.1  # of a word's uses. Below it, capitals are the word's usual spelling, as for a German noun


def lemmas_of(words: Iterable[str], lang: str) -> Lemmas:
    return tuple(map(lemmatiser(lang), (word_key(word, lang) for word in words)))


def trigger_lemmas(example: Example) -> Iterator[Lemmas]:
    starts = [position for position, label in enumerate(example.labels) if not label.continues]
    for start, stop in itertools.pairwise([*starts, len(example.words)]):
        if example.labels[start].types:
            yield lemmas_of(example.words[start:stop], example.lang)


@dataclass
class Terms:
    """Each array has a row for each term, in the order of the text."""

    sentence: np.ndarray
    start: np.ndarray  # with `stop`, the positions of its words in the sentence
    stop: np.ndarray
    keys: np.ndarray  # its words' keys, joined by spaces
    lemmas: np.ndarray  # likewise
    capitalised: np.ndarray  # for another reason than its place at the start, or in a headline
    usually_lower: np.ndarray

    @property
    def in_name(self) -> np.ndarray:
        """Whether it is an ordinary word that serves as a name here, as in "Mr Flood"."""
        return self.capitalised & self.usually_lower

    @cached_property
    def lemma_ids(self) -> np.ndarray:
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(lemma, len(numbers)) for lemma in self.lemmas])

    @classmethod
    def of(cls, examples: Sequence[Example], phrases: Iterable[Lemmas]) -> "Terms":
        phrases = set(phrases)
        sizes, rows = sorted({len(phrase) for phrase in phrases}, reverse=True), []
        for number, example in enumerate(examples):
            words, lemmas, start = example.words, lemmas_of(example.words, example.lang), 0
            has_case = sum(word.islower() for word in words) > len(words) / 3
            while start < len(words):
                size = next((n for n in sizes if start + n <= len(words) and lemmas[start : start + n] in phrases), 1)
                key, lemma = word_key(" ".join(words[start : start + size]), example.lang), lemmas[start : start + size]
                capitalised = has_case and words[start].istitle() and any(map(str.isalnum, words[:start][-3:]))
                rows.append((number, start, start + size, key, " ".join(lemma), capitalised, words[start].islower()))
                start += size
        sentence, first, stop, keys, joined, capitals, lower = zip(*rows, strict=True)
        uses, lower_uses = Counter(joined), Counter(itertools.compress(joined, lower))
        usually_lower = [lower_uses[lemma] > LOWER_CASE_SHARE * uses[lemma] for lemma in joined]
        texts = [np.array(column, dtype=object) for column in (keys, joined)]
        return cls(*map(np.asarray, [sentence, first, stop, *texts, capitals, usually_lower]))
