"""The `lexicon` stage: the English lexicons and the ranked dictionaries that features are looked up in."""

import logging
from collections.abc import Iterator
from typing import Any

import pandas as pd

from polyevent.detectors.maxent.features import CANGJIE, tables_of
from polyevent.detectors.maxent.resources import english
from polyevent.detectors.maxent.resources.characters import cangjie_codes
from polyevent.detectors.maxent.resources.databases import UNIHAN, WORDNET
from polyevent.detectors.maxent.settings import LexiconSettings
from polyevent.io import downloads
from polyevent.io.files import write_json
from polyevent.io.tables import write_table
from polyevent.lexicon.dictionaries.lookup import lookup_table
from polyevent.lexicon.dictionaries.merging import load_dictionary
from polyevent.lexicon.dictionaries.ranking import rank
from polyevent.lexicon.paths import table_path
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_empty
from polyevent.stages.harness.outputs import output_folder

log = logging.getLogger(__name__)

Credit = dict[str, Any]


def run(params: Params) -> None:
    gate, credits = Gate("lexicon"), {}
    with output_folder(layout.LEXICON) as folder:
        for name, entries, sources in _tables(params.section("lexicon", LexiconSettings), params.source):
            gate.check(
                str(table_path(layout.LEXICON, name)),
                pd.DataFrame({"key": list(entries), "values": list(map(len, entries.values()))}),
                not_empty("Check its files."),
                between("values", 1, None, "an entry is empty. Get its files again."),
            )
            write_table(lookup_table(entries), table_path(folder, name))
            credits[f"{name}.parquet"] = sources
            log.info("%s: %s entries", name, f"{len(entries):,}")
        write_json(credits, folder / layout.CREDITS)
        gate.record()


def _tables(settings: LexiconSettings, source: str) -> Iterator[tuple[str, english.Entries, list[Credit]]]:
    def credit(name: str, licence: str) -> list[Credit]:
        return [{"role": "lexicon", "name": name, "terms": licence}]

    if "nomlex" in settings.resources:
        yield "nomlex", english.nominalised_verbs(), credit(english.NOMLEX, downloads.licence(english.NOMLEX))
    if "brown" in settings.resources:
        yield "brown", english.brown_clusters(), credit("Brown clusters", english.BROWN_LICENCE)
    if "wordnet" in settings.resources:
        for name, entries in zip(("synonyms", "hypernyms"), english.wordnet(), strict=True):
            yield name, entries, credit("WordNet", WORDNET.licence)
    if any(CANGJIE in tables_of(lang) for lang in settings.languages):
        yield CANGJIE, {key: [code] for key, code in cangjie_codes().items()}, credit("Unihan", UNIHAN.licence)
    embed, ranker = None, []
    if settings.encoder and settings.languages:
        from polyevent.lexicon.vectors.subword_vectors import SubwordVectors

        embed, ranker = SubwordVectors(settings.encoder), [{"role": "encoder", "name": settings.encoder}]
    for lang in settings.languages:
        legs = settings.legs(source, lang)
        lists = [{"role": "dictionary", "lang": lang, **word_list.credit()} for leg in legs for word_list in leg.lists]
        yield lang, rank(load_dictionary(legs), lang, embed), lists + ranker
