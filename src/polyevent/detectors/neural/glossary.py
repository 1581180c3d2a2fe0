"""Reading a language that the encoder hardly knows through its dictionary, at tagging time.

Each word is matched to dictionary entries by character n-grams, which finds inflected forms. The matches give two
further opinions on the word: how often their translations were triggers, and what the detector finds in the sentence
once it is glossed into the source language.
"""

import functools
import itertools
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import NO_EVENT, Example
from polyevent.detectors.neural.ngram_index import NgramIndex
from polyevent.errors import PolyeventError
from polyevent.text.spelling import has_letters, word_key

FOLDER = "glossaries"  # in a model

TEMPERATURE = 0.07  # the difference in cosine that makes one entry e times as likely as another
NO_MATCH = 0.45  # the cosine at which a word is as likely to be in no entry
PAIR_MATCH = 0.85  # the cosine at which two words are read as one entry
NAME_MATCH = 0.95  # a capitalised word below this is taken for a name
TEXT_DISCOUNT, GLOSS_WEIGHT = 0.2, 0.4  # on the detector's probabilities, for a glossary of weight 1


@functools.cache
def _plain_letter(letter: str) -> str:
    if "\u1200" <= letter <= "\u135a":  # Unicode gives each consonant a row of eight vowels, of which the sixth is none
        vowel = ord(letter) % 8
        return chr(ord(letter) - vowel) + "aeiouywv"[vowel] * (vowel != 5)
    return "" if "\u0300" <= letter <= "\u036f" else letter


def plain_letters(word: str) -> str:
    """Without accents and tone marks, which writers often omit, and with Ethiopic syllables as consonant and vowel."""
    return "".join(map(_plain_letter, unicodedata.normalize("NFD", word)))


class Match(NamedTuple):
    gloss: str
    cosine: float
    events: np.ndarray


class Gloss(NamedTuple):
    """One sentence, read through the dictionary."""

    example: Example  # in the source language
    origins: list[int]  # for each of its words, the position of the word that it stands for
    events: np.ndarray  # for each original word and type, the entries' trigger rate

    def combined(self, direct: Probabilities, glossed: Probabilities, weight: float) -> Probabilities:
        through_gloss = np.zeros_like(self.events)
        order = glossed.types[:, 1:].sum(axis=1).argsort(kind="stable")  # of a gloss's words, the likeliest stays
        through_gloss[np.array(self.origins, dtype=int)[order]] = glossed.types[order, 1:]
        from_dictionary = GLOSS_WEIGHT * through_gloss + self.events
        events = (1 - weight * TEXT_DISCOUNT) * direct.types[:, 1:] + weight * from_dictionary
        events /= np.maximum(events.sum(axis=1, keepdims=True), 1)
        return Probabilities(np.column_stack([1 - events.sum(axis=1), events]), direct.continues)


def _read_columns(path: Path) -> list[Any]:
    """Of `trigger_rates.GLOSSARY`. With arro3, since pyarrow would add half to the runtime's size."""
    from arro3.io import read_parquet

    try:
        with path.open("rb") as stream:
            table = read_parquet(stream).read_all()
        return [table[name].to_pylist() for name in ("entry", "gloss", "prior", "events")]
    except Exception as error:  # arro3 raises nothing narrower
        raise PolyeventError(f"{path}: cannot be loaded ({error}). Copy the whole model again.") from error


class Glossary:
    def __init__(self, path: Path, lang: str, source: str) -> None:
        entries, self._glosses, priors, events = _read_columns(path)
        self._lang, self._source = lang, source
        self._priors, self._events = np.array(priors, np.float32), np.array(events, np.float32)
        self._is_phrase = np.array([" " in entry for entry in entries])
        self._index = NgramIndex(list(map(plain_letters, entries)))

    def read(self, examples: Sequence[Example]) -> list[Gloss]:
        key = functools.cache(lambda word: word_key(word, self._lang))
        sentences = [list(map(key, example.words)) for example in examples]
        words = self._matches({word for keys in sentences for word in keys}, np.True_)
        pairs = self._matches({f"{a} {b}" for keys in sentences for a, b in itertools.pairwise(keys)}, self._is_phrase)
        return [self._gloss(example, keys, words, pairs) for example, keys in zip(examples, sentences, strict=True)]

    def _matches(self, forms: set[str], among: np.ndarray | np.bool_) -> dict[str, Match]:
        """Each form's likeliest entry, and the trigger rates of all entries, weighted by how likely they are."""
        matches = {}
        for form in filter(has_letters, forms) if among.any() else ():
            cosines = self._index.cosines(plain_letters(form))
            if len(near := np.flatnonzero((cosines >= NO_MATCH - 3 * TEMPERATURE) & among)):
                odds = np.exp((cosines[near] - NO_MATCH) / TEMPERATURE + self._priors[near])
                best, events = near[odds.argmax()], odds @ self._events[near] / (1 + odds.sum())
                matches[form] = Match(self._glosses[best], cosines[best], events)
        return matches

    def _gloss(self, example: Example, keys: list[str], words: dict[str, Match], pairs: dict[str, Match]) -> Gloss:
        events, glossed, origins = np.zeros((len(keys), self._events.shape[1])), [], []
        positions = iter(range(len(keys)))
        for position in positions:
            match, parts = pairs.get(" ".join(keys[position : position + 2])), [example.words[position]]
            if match and match.cosine >= PAIR_MATCH:
                next(positions)
            else:
                match = words.get(keys[position])
            is_name = position > 0 and parts[0][0].isupper()
            if match and match.cosine >= (NAME_MATCH if is_name else 0):
                events[position] = match.events
                parts = match.gloss.split() if match.cosine >= NO_MATCH else parts
            glossed += parts
            origins += [position] * len(parts)
        return Gloss(
            Example(self._source, glossed, list(range(len(glossed))), [NO_EVENT] * len(glossed)), origins, events
        )
