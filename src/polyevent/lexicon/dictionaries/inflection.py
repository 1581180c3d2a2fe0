"""Carrying a dictionary's entries over to the inflected forms that the two languages' texts use."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.text.spelling import loose_key, word_key


def has_lemmas(lang: str | None) -> bool:
    return base_language(lang or "") in SUPPORTED_LANGUAGES


@functools.lru_cache(2)  # the source's lemmas serve every target
def lemmatiser(lang: str | None) -> Callable[[str], str]:
    """In a language that simplemma lacks, each word is its own lemma."""
    if not has_lemmas(lang):
        return str
    code = base_language(lang or "")
    return functools.cache(lambda word: word_key(simplemma.lemmatize(word, code), lang) if word.isalpha() else word)


def inflected(
    dictionary: Dictionary, words: Iterable[str], source: str | None, forms: Iterable[str], target: str | None
) -> dict[str, list[str]]:
    """For each source word, the target's `forms` of its translations and of its lemma's, however they are spelt."""
    source_lemma, target_lemma = lemmatiser(source), lemmatiser(target)
    paradigms, spellings = defaultdict(list), defaultdict(list)
    for form in forms:
        paradigms[target_lemma(form)].append(form)
        spellings[loose_key(form, target)].append(form)
    found = {}
    for word in words:
        entries = [t for key in (word, source_lemma(word)) for t in dictionary.get(key, ()) if t != key]
        related = (form for entry in entries for form in (*paradigms.get(target_lemma(entry), ()), entry))
        found[word] = list(
            dict.fromkeys(spelt for form in related for spelt in spellings.get(loose_key(form, target), ()))
        )
    return found
