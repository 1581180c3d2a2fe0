"""The merged dictionary of a language pair, from files and from the published MUSE and Wiktionary lists."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.dictionary_files import read_pairs
from polyevent.text.spelling import word_key

# Each word's translations, with the number of dictionaries that agree on each.
Dictionary = dict[str, Counter[str]]

PIVOT = "en"
NAMES = {
    "ar": "arabic", "de": "german", "en": "english", "es": "spanish", "fi": "finnish", "hi": "hindi",
    "hu": "hungarian", "ja": "japanese", "ko": "korean", "nl": "dutch", "pl": "polish", "pt": "portuguese",
    "ru": "russian", "tr": "turkish", "vi": "vietnamese", "zh": "chinese",
}  # fmt: skip
MUSE_SPLITS = {"muse": "", "muse-seed": ".0-5000", "muse-test": ".5000-6500"}
PUBLISHED = (*MUSE_SPLITS, "wiktionary")


@dataclass(frozen=True)
class WordList:
    """A file of pairs, and whether it runs from the second language to the first."""

    name: str
    published: bool = False
    backwards: bool = False

    @property
    def path(self) -> Path:
        return downloads.fetch(self.name) if self.published else Path(self.name).expanduser()

    def credit(self) -> dict[str, str | None]:
        if self.published:
            return {"name": self.name, "terms": downloads.licence(self.name)}
        return {"name": Path(self.name).name, "terms": None}


@dataclass(frozen=True)
class Leg:
    source: str
    target: str
    lists: list[WordList]


def route(choices: dict[str, list[str]], source: str, target: str, key: str) -> list[Leg]:
    """The word lists that lead from source to target: directly, or in two legs through English."""
    direct = f"{source}-{target}" in choices or f"{target}-{source}" in choices or PIVOT in (source, target)
    stops = [(source, target)] if direct else [(source, PIVOT), (PIVOT, target)]
    return [_leg(choices, *stop, key) for stop in stops]


def _leg(choices: dict[str, list[str]], source: str, target: str, key: str) -> Leg:
    pair, reverse = f"{source}-{target}", f"{target}-{source}"
    listed = next((name for name in (pair, reverse, "default") if name in choices), None)
    if listed is None:
        raise PolyeventError(f"params.yaml: {key} has nothing for {pair}. Add {key}.{pair}: [FILE], or [muse].")
    lists = []
    for name in choices[listed]:
        if name.lower() not in PUBLISHED:
            lists.append(WordList(name, published=False, backwards=listed == reverse))
        elif found := _published(name.lower(), base_language(source), base_language(target)):
            lists.append(found)
        else:
            raise PolyeventError(
                f"params.yaml: {key}.{listed} names {name}, which has no list for {pair}. Add {key}.{pair}: [FILE]."
            )
    return Leg(source, target, lists)


def _published(kind: str, source: str, target: str) -> WordList | None:
    for first, second in ((source, target), (target, source)):
        if kind in MUSE_SPLITS:
            name = f"muse/{first}-{second}{MUSE_SPLITS[kind]}.txt.gz"
        else:
            name = f"wiktionary/{NAMES.get(second, second)}.txt.gz" if first == PIVOT else ""
        if name and downloads.is_available(name):
            return WordList(name, published=True, backwards=first != source)
    return None


def merge(lists: Iterable[WordList], source: str | None, target: str | None) -> Dictionary:
    headings = frozenset(name for lang in (source, target) if lang for name in (lang, NAMES.get(lang, lang)))
    merged: Dictionary = {}
    for entry in lists:
        pairs = read_pairs(entry.path, headings, split_cells=not entry.published)
        ordered = ((second, first) for first, second in pairs) if entry.backwards else pairs
        for word, translation in dict.fromkeys((word_key(a, source), word_key(b, target)) for a, b in ordered):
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
