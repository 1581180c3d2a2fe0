"""Carrying a dictionary's entries over to the inflected forms that the two languages' texts use."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from polyevent.languages import base_language
from polyevent.lexicon.dictionaries import Dictionary
from polyevent.lexicon.spelling import word_key


def _lemmatiser(lang: str | None) -> Callable[[str], str]:
    """In a language that simplemma lacks, each word is its own lemma."""
    if (code := base_language(lang or "")) not in SUPPORTED_LANGUAGES:
        return str
    return lambda word: word_key(simplemma.lemmatize(word, code), lang) if word.isalpha() else word


def inflected(
    dictionary: Dictionary, words: Iterable[str], source: str | None, forms: Iterable[str], target: str | None
) -> dict[str, list[str]]:
    """For each source word, the target's `forms` of its translations and of its lemma's."""
    source_lemma, target_lemma = _lemmatiser(source), _lemmatiser(target)
    paradigms = defaultdict(list)
    for form in forms:
        paradigms[target_lemma(form)].append(form)
    found = {}
    for word in words:
        entries = [t for key in (word, source_lemma(word)) for t in dictionary.get(key, Counter()) if t != key]
        found[word] = list(dict.fromkeys(form for entry in entries for form in paradigms.get(target_lemma(entry), ())))
    return found
