"""The merged dictionary of a language pair, from files and from the published MUSE, Wiktionary and GATITOS lists."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import langcodes

from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.dictionary_files import read_pairs
from polyevent.lexicon.dictionaries.published_lists import in_script, lists_for, read_gatitos
from polyevent.text.spelling import word_key

# Each word's translations, with the number of dictionaries that agree on each.
Dictionary = dict[str, Counter[str]]

PIVOT = "en"
MUSE_SPLITS = {"muse": "", "muse-seed": ".0-5000", "muse-test": ".5000-6500"}
PUBLISHED = (*MUSE_SPLITS, "wiktionary", "gatitos")


@dataclass(frozen=True)
class WordList:
    """A file of pairs, and whether it runs from the second language to the first."""

    name: str
    published: bool = False
    backwards: bool = False
    script: str = ""  # the one to keep, where the translations are in two

    @property
    def path(self) -> Path:
        return downloads.fetch(self.name) if self.published else Path(self.name).expanduser()

    def pairs(self, headings: frozenset[str]) -> list[tuple[str, str]]:
        if self.published and self.name.startswith("gatitos/"):
            pairs = read_gatitos(self.path)
        else:
            pairs = read_pairs(self.path, headings, split_cells=not self.published)
        if self.script:
            pairs = [pair for pair in pairs if in_script(pair[1], self.script)]
        return [(second, first) for first, second in pairs] if self.backwards else pairs

    def credit(self) -> dict[str, str | None]:
        if self.published:
            return {"name": self.name, "terms": downloads.licence(self.name)}
        return {"name": Path(self.name).name, "terms": None}


@dataclass(frozen=True)
class Leg:
    source: str
    target: str
    lists: list[WordList]


def route(choices: dict[str, list[str]], source: str, target: str, key: str, optional: bool = False) -> list[Leg]:
    """The word lists that lead from source to target: directly, or in two legs through English.

    Of the published lists under `default`, a language gets those that exist. If `optional`, that may be none.
    """
    direct = f"{source}-{target}" in choices or f"{target}-{source}" in choices or PIVOT in (source, target)
    stops = [(source, target)] if direct else [(source, PIVOT), (PIVOT, target)]
    return [_leg(choices, *stop, key, optional) for stop in stops]


def _leg(choices: dict[str, list[str]], source: str, target: str, key: str, optional: bool) -> Leg:
    pair, reverse = f"{source}-{target}", f"{target}-{source}"
    listed = next((name for name in (pair, reverse, "default") if name in choices), None)
    if listed is None:
        raise PolyeventError(f"params.yaml: {key} has nothing for {pair}. Add {key}.{pair}: [FILE], or [wiktionary].")
    lists = []
    for name in choices[listed]:
        if name.lower() not in PUBLISHED:
            lists.append(WordList(name, published=False, backwards=listed == reverse))
        elif found := _published(name.lower(), source, target):
            lists += found
        elif listed != "default":
            raise PolyeventError(
                f"params.yaml: {key}.{listed} names {name}, which has no list for {pair}. Remove it, or name a file."
            )
    if not lists and not optional:
        raise PolyeventError(f"params.yaml: {key}.{listed} has no list for {pair}. Add {key}.{pair}: [FILE].")
    return Leg(source, target, lists)


def _published(kind: str, source: str, target: str) -> list[WordList]:
    """A pinned list counts even if the mirror lacks it, so that reading it fails."""
    for first, second, backwards in ((source, target, False), (target, source, True)):
        if kind in MUSE_SPLITS:
            name = f"muse/{base_language(first)}-{base_language(second)}{MUSE_SPLITS[kind]}.txt.gz"
            if downloads.is_available(name):
                return [WordList(name, True, backwards)]
        elif base_language(first) == PIVOT:
            return [WordList(name, True, backwards, script) for name, script in lists_for(kind, second)]
    return []


def merge(lists: Iterable[WordList], source: str | None, target: str | None) -> Dictionary:
    codes = [lang for lang in (source, target) if lang]
    headings = frozenset([*codes, *(langcodes.get(base_language(code)).language_name().lower() for code in codes)])
    merged: Dictionary = {}
    for entry in lists:
        keys = ((word_key(word, source), word_key(other, target)) for word, other in entry.pairs(headings))
        for word, translation in dict.fromkeys(keys):
            if word not in merged:
                merged[word] = Counter()
            merged[word][translation] += 1
    return merged


def added_pairs(legs: list[Leg]) -> Dictionary:
    """Those of the user's files that are listed beside a published dictionary, and so correct it."""
    *earlier, last = legs
    files = [entry for entry in last.lists if not entry.published]
    return load_dictionary([*earlier, Leg(last.source, last.target, files)]) if files and files != last.lists else {}


def added_translations(legs: list[Leg]) -> set[str]:
    return set().union(*added_pairs(legs).values())


def load_dictionary(legs: list[Leg]) -> Dictionary:
    first, *rest = (merge(leg.lists, leg.source, leg.target) for leg in legs)
    if not rest:
        return first
    joined = {
        word: Counter(translation for middle in middles for translation in rest[0].get(middle, ()))
        for word, middles in first.items()
    }
    return {word: translations for word, translations in joined.items() if translations}
