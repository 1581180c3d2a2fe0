"""A model's glossaries: which languages get one, and what the card must say of them."""

import functools
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from polyevent.detectors.neural.trigger_rates import DAMPING, TriggerRates, glossary_table, glossary_weight
from polyevent.errors import PolyeventError
from polyevent.io.tables import write_table
from polyevent.languages import base_language, close_relatives, normalise_language
from polyevent.lexicon.credits import WORDFREQ_LICENCE
from polyevent.lexicon.dictionaries.merging import Dictionary, load_dictionary
from polyevent.lexicon.encoder_languages import pretrained_languages
from polyevent.lexicon.familiarity import familiarity
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.settings import AlignSettings, glossary_languages
from polyevent.lexicon.vectors.table import Embedder
from polyevent.params import Params
from polyevent.text import recognising
from polyevent.text.identifying import identifier
from polyevent.text.spelling import is_translation

log = logging.getLogger(__name__)

# For `translate.glossaries: all`, in source words of a dictionary:
USABLE_WORDS = 500
RECOGNISABLE_WORDS = 1000
FULL_WORDS = 3500  # a smaller one is filled up from those of close relatives
RECOGNISED_WEIGHT = 0.5  # below this, a language is much like one that the encoder and the identifier know
PROFILE_WORDS = 5000  # of a wordfreq list


class GlossaryWriter:
    """`trust` is that of each target's alignment. The rates and the encoder are loaded only if they are needed."""

    def __init__(
        self, params: Params, encoder: str, trust: Mapping[str, float], rates: Callable[[], TriggerRates]
    ) -> None:
        self._params, self._encoder, self._trust, self._rates = params, encoder, trust, functools.cache(rates)
        self._named, self._published = glossary_languages(params)
        self._weights: dict[str, float] = {}  # of each language that was probed
        self._terms: dict[str, str | None] = {}

    def write(self, folder: Path) -> dict[str, Any]:
        """Gives the card's `glossaries`, `vocabularies` and `known_languages`, and further entries for its `data`."""
        weights, vocabularies, profiles = {}, {}, {}
        for lang in tqdm([*self._named, *self._published], desc="glossaries", leave=False, delay=2, disable=None):
            dictionary = self._dictionary(lang)
            if self._published and len(dictionary) >= (
                1 if lang in (*self._named, *self._identified) else RECOGNISABLE_WORDS
            ):
                profiles[lang] = recognising.profile_of(_entry_frequencies(dictionary, self._rates()))
            if table := self._table(lang, dictionary):
                write_table(table, table_path(folder, lang))
                weights[lang] = self._weights[lang]
                if lang in self._named and base_language(lang) not in identifier().languages:
                    vocabularies[lang] = sorted(set(" ".join(table["entry"].to_pylist()).split()))
        if weights:
            log.info("Glossaries, with their weights: %s", ", ".join(f"{lang} {w:g}" for lang, w in weights.items()))
        self._write_profiles(profiles, weights, folder / recognising.FILE)
        listed = pretrained_languages(self._encoder)
        aligned = [lang for lang, trust in self._trust.items() if trust]
        known = {*listed, *self._weights, *aligned, self._params.source}
        return {
            "glossaries": weights,
            "vocabularies": vocabularies,
            "known_languages": sorted(set(map(base_language, known))) if listed else [],
            "data": [{"role": "glossaries", "name": name, "terms": terms} for name, terms in self._terms.items()],
        }

    def _dictionary(self, lang: str) -> Dictionary:
        source, is_target = self._params.source, lang in self._params.targets
        legs = self._params.section("align", AlignSettings).legs(source, lang)
        if is_target and self._trust[lang] == 1 and not self._published:
            return {}
        for credit in (entry.credit() for leg in legs for entry in leg.lists if not is_target):
            self._terms[str(credit["name"]).partition("/")[0]] = credit["terms"]
        dictionary = load_dictionary(legs)
        if not (dictionary or is_target) and lang in self._named:
            raise PolyeventError(
                f"params.yaml: translate.glossaries names {lang}, which has no dictionary. "
                f"Remove it, or add align.dictionaries.{source}-{lang}: [FILE]."
            )
        return dictionary

    def _table(self, lang: str, dictionary: Dictionary) -> pa.Table | None:
        if self._trust.get(lang) == 1:
            return None
        for relative in close_relatives(lang) if self._published and len(dictionary) < FULL_WORDS else ():
            for word, entries in self._dictionary(relative).items():
                dictionary.setdefault(word, Counter()).update(entries)
        if len(dictionary) < (1 if lang in self._named else USABLE_WORDS):
            return None
        self._weights[lang] = glossary_weight(familiarity(dictionary, self._params.source, self._embed))
        return glossary_table(dictionary, self._rates()) if self._weights[lang] else None

    @functools.cached_property
    def _identified(self) -> set[str | None]:
        return set(map(normalise_language, identifier().languages))

    @functools.cached_property
    def _embed(self) -> Embedder:
        from polyevent.lexicon.vectors.subword_vectors import SubwordVectors

        return SubwordVectors(self._encoder)

    def _write_profiles(
        self, profiles: dict[str, recognising.Profile], weights: Mapping[str, float], path: Path
    ) -> None:
        """Of the languages that the identifier lacks, those with a strong glossary are to be recognised."""
        strong = [lang for lang, weight in weights.items() if weight >= RECOGNISED_WEIGHT or lang in self._named]
        if new := {lang: profiles.pop(lang) for lang in strong if lang in profiles and lang not in self._identified}:
            recognising.save_profiles(new, [*profiles.values(), *_wordfreq_profiles()], path)
            self._terms["wordfreq"] = WORDFREQ_LICENCE


def _entry_frequencies(dictionary: Dictionary, rates: TriggerRates) -> dict[str, float]:
    """Each source word shares its frequency among its translations."""
    frequencies = defaultdict[str, float](float)
    for word, entries in dictionary.items():
        for entry in entries:
            if is_translation(word, entry):
                frequencies[entry] += rates.commonness(word) / len(entries)
    return frequencies


def _wordfreq_profiles() -> list[recognising.Profile]:
    """Unlike dictionaries, these lists have the inflected forms of running text."""
    import wordfreq

    lists = (
        wordfreq.top_n_list(lang, PROFILE_WORDS, "small") for lang in sorted(wordfreq.available_languages("small"))
    )
    return [recognising.profile_of({word: rank**-DAMPING for rank, word in enumerate(words, 10)}) for words in lists]
