"""A type's keywords, with the source language's words for those that are in another language."""

import re
from collections.abc import Callable, Mapping, Sequence

from polyevent.corpora.ingest.settings import ANY_LANGUAGE, TypeHints
from polyevent.lexicon.dictionaries.inflection import lemmatiser
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.text.spelling import word_key

RANKED_WORDS = 20_000
TRANSLATIONS = 2  # of one keyword


def plain_name(event_type: str) -> str:
    """`Justice:ArrestJail` gives "justice arrest jail"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[-_:./]", " ", event_type).lower().split())


def plain_subtype(event_type: str) -> str:
    return plain_name(re.split("[:./]", event_type)[-1]) or plain_name(event_type)


def with_translations(
    hints: Mapping[str, TypeHints], source: str, targets: Sequence[str], dictionary_into: Callable[[str], Dictionary]
) -> dict[str, list[str]]:
    """By type. A keyword of no stated language is the source's if it is common there, and else may be any target's."""
    ranks = {word: rank for rank, word in enumerate(common_words(source, RANKED_WORDS))}
    listed = [(name, lang, word) for name in hints for lang, words in hints[name].keywords.items() for word in words]
    keywords = {name: [word for words in hints[name].keywords.values() for word in words] for name in hints}
    unplaced = [entry for entry in listed if not all(part in ranks for part in word_key(entry[2], source).split())]
    for target in targets:
        foreign = [e for e in listed if e[1] == target] + [e for e in unplaced if e[1] == ANY_LANGUAGE]
        dictionary = dictionary_into(target) if foreign else {}
        for name, _, keyword in foreign:
            forms = {key := word_key(keyword, target), lemmatiser(target)(key)}
            # The more lists give a pair, and the more of a word's translations it makes up, the surer it is.
            found = {
                word: max(entries[form] for form in forms) ** 2 / entries.total()
                for word, entries in dictionary.items()
                if not forms.isdisjoint(entries) and word not in forms and (word in ranks or not ranks)
            }
            keywords[name] += sorted(found, key=lambda word: (-found[word], word))[:TRANSLATIONS]
    return {name: list(dict.fromkeys(words)) for name, words in keywords.items()}
