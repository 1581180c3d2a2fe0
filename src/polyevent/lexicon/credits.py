"""The terms of what a model learns from without being told to: word lists, lemmas, encoders and parsers."""

from typing import Any

from polyevent.encoders.hub import revision_of
from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.inflection import has_lemmas
from polyevent.lexicon.encoder_languages import SMALL_ENCODER
from polyevent.lexicon.settings import EmbedSettings, IndexSettings
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.params import Params
from polyevent.parsing import parser_files

Credit = dict[str, Any]

# As their publishers state them.
ENCODER_LICENCES = {
    SMALL_ENCODER: "Multilingual MiniLM (Sentence Transformers): Apache-2.0",
    "FacebookAI/xlm-roberta-base": "XLM-R (Facebook AI): MIT",
    "FacebookAI/xlm-roberta-large": "XLM-R (Facebook AI): MIT",
    "sentence-transformers/LaBSE": "LaBSE (Google; converted by Sentence Transformers): Apache-2.0",
}
WORDFREQ_LICENCE = "wordfreq's word lists (Robyn Speer, from the SUBTLEX authors' lists and others): CC BY-SA 4.0"
LEMMA_LICENCE = "simplemma's lemma lists (Adrien Barbaresi): by source, mostly ODbL and CC BY-SA"
NON_COMMERCIAL_LEMMAS = {"grc", "la"}
STANZA_LICENCE = "Stanza's published models (Stanford): learnt from UD treebanks, of which some are non-commercial"


def _with_encoder_details(credit: Credit) -> Credit:
    if terms := ENCODER_LICENCES.get(str(credit.get("name")).partition("@")[0]):
        credit = credit | {"terms": terms}
    return credit | revision_of(credit["name"]) if credit.get("role") == "encoder" else credit


def lemma_credits(lang: str) -> list[Credit]:
    restricted = f"; for {lang}, non-commercial use only" * (base_language(lang) in NON_COMMERCIAL_LEMMAS)
    return [{"role": "lemmas", "lang": lang, "name": "simplemma", "terms": LEMMA_LICENCE + restricted}] * has_lemmas(
        lang
    )


def with_credits(data: list[Credit], params: Params) -> list[Credit]:
    """A card's `data`, with the terms of the known encoders, and an entry for each package's data that was used."""
    data = list(map(_with_encoder_details, data))
    embed, index = params.section("embed", EmbedSettings), params.section("index", IndexSettings)
    for lang in params.languages:
        lists_words = embed.source_for(lang).kind == "encoder" and embed.frequent_words
        if (lists_words or index.frequency_bonus) and common_words(lang):
            data.append({"role": "word list", "lang": lang, "name": "wordfreq", "terms": WORDFREQ_LICENCE})
        if index.inflection_bonus:
            data += [credit for credit in lemma_credits(lang) if credit not in data]
        if parser_files(parser := params.parser_for(lang), lang):
            data.append({"role": "parser", "lang": lang, "name": "local Stanza models", "terms": None})
        elif parser.strip().lower() not in ("none", "given"):
            data.append({"role": "parser", "lang": lang, "name": parser, "terms": STANZA_LICENCE})
    return data
