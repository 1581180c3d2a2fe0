"""The three groups of a word's features. Each feature is a string that reads as what it is."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from polyevent.detectors.maxent.resources.english import PARTS_OF_SPEECH
from polyevent.languages import UNSPACED, base_language
from polyevent.lexicon.dictionaries.lookup import Lookup
from polyevent.lexicon.dictionaries.stems import stemmer
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.translation.word_alignment import TranslatedSentence

TABLES = {"nomlex": ["nomlex"], "brown": ["brown"], "wordnet": ["synonyms", "hypernyms"]}  # of each resource
CANGJIE = "cangjie"
HAN_LANGUAGES = ("zh", "ja")
TRADITIONAL = ("zh-hant", "zh-tw", "zh-hk")
BROWN_PREFIXES = (4, 6, 10, 20)
CACHED_WORDS = 1 << 16


class ParsedWord(NamedTuple):
    form: str
    key: str  # as dictionaries spell it
    lemma: str
    upos: str | None
    head: int
    deprel: str | None
    entity: str | None


def base_features(words: Sequence[ParsedWord]) -> list[list[str]]:
    """What a parser or an entity model does not give is left out."""
    traits = [
        {name: value for name, value in (("lemma", w.lemma), ("pos", w.upos), ("entity", w.entity)) if value}
        for w in words
    ]
    rows = []
    for word, current, before, after in zip(words, traits, [{}, *traits], [*traits[1:], {}], strict=False):
        row = [f"word={word.key}", *["capitalised"] * word.form[:1].isupper()]
        for name, value in current.items():
            row += (
                f"{name}={value}",
                f"previous and own {name}={before.get(name, '<start>')} {value}",
                f"own and next {name}={value} {after.get(name, '<end>')}",
            )
        rows.append(row)
    for position, word in enumerate(words):
        if word.deprel:
            rows[position].append(f"{word.deprel} of")
        if word.deprel and word.head:
            rows[position] += (f"{word.deprel} of {name}={value}" for name, value in traits[word.head - 1].items())
            rows[word.head - 1].append(f"has {word.deprel}")
            rows[word.head - 1] += (f"has {word.deprel} {name}={value}" for name, value in traits[position].items())
    return [list(dict.fromkeys(row)) for row in rows]


class LexicalFeatures:
    def __init__(self, folder: Path, resources: Sequence[str]) -> None:
        self._tables = {name: Lookup(table_path(folder, name)) for resource in resources for name in TABLES[resource]}
        self._of = functools.lru_cache(CACHED_WORDS)(self._features)

    def __call__(self, words: Sequence[ParsedWord]) -> list[list[str]]:
        return [self._of(word.form, word.lemma, word.upos) for word in words]

    def _features(self, form: str, lemma: str, upos: str | None) -> list[str]:
        tables, found = self._tables, list[str]()
        if "nomlex" in tables:  # a verb has the feature too, or its nouns would share it with nothing
            verbs = [lemma] if upos == "VERB" else tables["nomlex"](lemma) or [lemma] * (upos is None)
            found += (f"verb={verb}" for verb in verbs)
        if "brown" in tables:
            for path in tables["brown"](form) or tables["brown"](form.lower()):
                found += (f"cluster={path.ljust(size, '0')[:size]}" for size in BROWN_PREFIXES)
        if "synonyms" in tables:
            for part in [upos] if upos else PARTS_OF_SPEECH:
                found += (f"synonym={word}" for word in tables["synonyms"](f"{part} {lemma}"))
                found += (f"hypernym={part.lower()} {name}" for name in tables["hypernyms"](f"{part} {lemma}"))
        return list(dict.fromkeys(found))


def tables_of(lang: str) -> list[str]:
    """The tables that a language's features are made from."""
    return [lang, *[CANGJIE] * (base_language(lang) in HAN_LANGUAGES)]


def _speller(lang: str) -> Callable[[str], str]:
    """Dictionaries are merged in simplified Chinese."""
    if lang not in TRADITIONAL:
        return str
    import opencc

    return opencc.OpenCC("s2t").convert


class TranslationFeatures:
    def __init__(self, folder: Path, lang: str) -> None:
        self.lang, self._spell, self._stem = lang, _speller(lang), stemmer(lang)
        self._dictionary, *self._codes = (Lookup(table_path(folder, name)) for name in tables_of(lang))
        self._options = functools.lru_cache(CACHED_WORDS)(self._translations)
        self._of = functools.lru_cache(CACHED_WORDS)(self._features)

    def __call__(self, words: Sequence[ParsedWord], translation: str | None) -> list[list[str]]:
        """A word's translation is the one that occurs in the translated sentence, or else its most likely."""
        sentence = TranslatedSentence.of(translation, self.lang) if translation else None
        rows = []
        for word in words:
            options = self._options(word.key, word.lemma)
            aligned = sentence.align(options) if sentence and len(options) > 1 else None
            rows.append(self._of(aligned[0] if aligned else options[0]) if options else [])
        return rows

    def _translations(self, key: str, lemma: str) -> list[str]:
        return list(dict.fromkeys(self._dictionary(lemma) + self._dictionary(key)))

    def _features(self, translation: str) -> list[str]:
        word = self._spell(translation)
        found = [f"word={word}"]
        if self._stem:
            found.append(f"stem={' '.join(map(self._stem, word.split()))}")
        if base_language(self.lang) == "ko":
            found += (f"syllable={syllable}" for syllable in word if "가" <= syllable <= "힣")
        for codes in self._codes:
            characters = UNSPACED.findall(word)
            found += (f"character={character}" for character in characters)
            found += (f"radical={letter}" for character in characters for code in codes(character) for letter in code)
        return [f"{self.lang} {feature}" for feature in dict.fromkeys(found)]
