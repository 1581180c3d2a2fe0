"""The `embed` stage: word vectors for each language."""

import functools
import itertools
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from safetensors.numpy import save

from polyevent.io.tables import read_table
from polyevent.lexicon.dictionaries.merging import added_translations, load_dictionary
from polyevent.lexicon.paths import ngrams_path, table_path
from polyevent.lexicon.settings import AlignSettings, EmbedSettings
from polyevent.lexicon.vectors.embedding import embed, missing_translations
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.params import Params
from polyevent.parsing.table import TOKENS
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_empty, not_null, one_of, unique
from polyevent.stages.harness.outputs import output_folder
from polyevent.text.spelling import word_key

log = logging.getLogger(__name__)

MIN_COVERAGE = 0.2


def run(params: Params) -> None:
    settings, alignment = params.section("embed", EmbedSettings), params.section("align", AlignSettings)
    tokens = read_table(layout.PARSED, TOKENS)
    gate = Gate("embed")
    source_words: list[str] = []
    with output_folder(layout.VECTORS) as folder:
        for lang in params.languages:
            sentences = _sentences(tokens, lang)
            legs = [] if lang == params.source else alignment.legs(params.source, lang)
            dictionary = load_dictionary(legs) if legs else {}
            embedding = embed(lang, sentences, settings, itertools.chain(*dictionary.values()), params.device)
            if legs:
                embedding.add(
                    missing_translations(dictionary, source_words, embedding.vectors, added_translations(legs))
                )
            else:
                source_words = list(dict.fromkeys(itertools.chain.from_iterable(sentences)))
            if settings.frequent_words and settings.source_for(lang).kind == "encoder" and not common_words(lang):
                gate.warn(lang, "there is no list of frequent words, so the text and dictionary give the vocabulary.")
            check_vectors(gate, embedding.vectors, sentences, table_path(layout.VECTORS, lang))
            embedding.vectors.save(table_path(folder, lang))
            if embedding.ngrams is not None:
                ngrams_path(folder, lang).write_bytes(save({"ngrams": embedding.ngrams}))
            log.info(
                "%s: %s words, %d dimensions", lang, f"{len(embedding.vectors.words):,}", len(embedding.vectors.mean)
            )
        gate.record()


def _sentences(tokens: pa.Table, lang: str) -> list[list[str]]:
    in_language = tokens.filter(pc.field("lang") == lang)
    keys = list(map(functools.cache(lambda form: word_key(form, lang)), in_language["form"].to_pylist()))
    firsts = np.flatnonzero(in_language["position"].to_numpy() == 1).tolist()
    return [keys[first:stop] for first, stop in itertools.pairwise([*firsts, len(keys)])]


def check_vectors(gate: Gate, vectors: WordVectors, sentences: list[list[str]], path: Path) -> None:
    frame = pd.DataFrame({"word": vectors.words, "finite": np.isfinite(vectors.matrix).all(axis=1)})
    gate.check(
        str(path),
        frame,
        [] if vectors.origin.get("from") == "encoder" else not_empty("Check embed.vectors."),
        not_null("word"),
        unique("word", problem="a word has two rows."),
        one_of("finite", [True], "a vector holds NaN or infinity. Check embed.vectors."),
    )
    if total := sum(map(len, sentences)):
        covered = int(vectors.counts.sum())
        gate.skipped[f"{vectors.lang} tokens with no vector"] = total - covered
        problem = f"the vectors cover almost none of the text. Check that embed.vectors gives {vectors.lang}'s."
        gate.check(
            str(path), pd.DataFrame({"coverage": [covered / total]}), between("coverage", MIN_COVERAGE, 1, problem)
        )
