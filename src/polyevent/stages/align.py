"""The `align` stage: the orthogonal map from the source's vectors to each target's."""

import logging

import numpy as np
import pandas as pd

from polyevent.io.files import write_json
from polyevent.lexicon.alignment.aligning import GLOSSARY_WORDS, align_glossary, describe
from polyevent.lexicon.alignment.procrustes import save_map
from polyevent.lexicon.alignment.seeds import align_with_fewer
from polyevent.lexicon.alignment.trust import trust_of
from polyevent.lexicon.credits import lemma_credits
from polyevent.lexicon.dictionaries.merging import Dictionary, load_dictionary
from polyevent.lexicon.paths import crowding_path, map_path, table_path
from polyevent.lexicon.settings import AlignSettings
from polyevent.lexicon.vectors.table import Matrix, WordVectors
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between
from polyevent.stages.harness.outputs import output_folder
from polyevent.text.spelling import has_letters

log = logging.getLogger(__name__)

CHANCE_COVERAGE = 0.05  # of the source's text, by translations that are spelt like its words


def run(params: Params) -> None:
    settings = params.section("align", AlignSettings)
    source = WordVectors.load(table_path(layout.VECTORS, params.source))
    gate, figures, used, trust = Gate("align"), {}, [], {}
    with output_folder(layout.ALIGNMENT) as folder:
        for lang in params.targets:
            target = WordVectors.load(table_path(layout.VECTORS, lang))
            legs, test_legs = settings.legs(params.source, lang), settings.test_legs(params.source, lang)
            name = ", ".join(entry.name for leg in legs for entry in leg.lists)
            used += [{"role": "dictionary", "lang": lang, **entry.credit()} for leg in legs for entry in leg.lists]
            dictionary = load_dictionary(legs)
            coverage = _coverage({word for word, others in dictionary.items() if others.keys() - {word}}, source)
            if any(leg.lists and not any(entry.published for entry in leg.lists) for leg in legs) and dictionary:
                check_dictionary(gate, name, dictionary, coverage, source, target)
            shared = source.origin["from"] == "encoder" and source.origin == target.origin
            test = load_dictionary(test_legs) if test_legs else None
            if not dictionary or (shared and test is None and len(dictionary) < GLOSSARY_WORDS):
                alignment = align_glossary(source, target, dictionary, settings.neighbours, settings.search_words)
            else:
                alignment = align_with_fewer(
                    source,
                    target,
                    dictionary,
                    test,
                    settings.seed_pairs,
                    name=name,
                    neighbours=settings.neighbours,
                    identity_pull=settings.identity_pull if shared else None,
                    search_words=settings.search_words,
                )
            check_map(gate, str(map_path(layout.ALIGNMENT, lang)), alignment.matrix)
            trust[lang] = trust_of(alignment.figures, len(source.words), len(target.words))
            figures[lang] = {**alignment.figures, "coverage": round(100 * coverage, 2), "trust": trust[lang]}
            unusable = figures[lang]["dictionary_pairs"] - figures[lang]["pairs_with_vectors"]
            gate.skipped[f"{lang} dictionary pairs outside the vocabularies"] = unusable
            save_map(alignment.matrix, map_path(folder, lang))
            if alignment.index:
                alignment.index.save(crowding_path(folder, lang))
            if dictionary:
                measured = describe(alignment.figures)
                log.info("%s to %s: %s, from %s; trust %g", params.source, lang, measured, name, trust[lang])
            if trust[lang] < 1:
                gate.warn(lang, _distrust(trust[lang], bool(dictionary)))
        gate.record()
        used += [] if all(trust.values()) else lemma_credits(params.source)
        card = {"data": used, "trust": trust, "search_words": settings.search_words}
        write_json(card, folder / layout.ALIGNMENT_CARD.name)
        write_json(figures, layout.REPORTS / "alignment.json")


def _distrust(trust: float, has_dictionary: bool) -> str:
    if not has_dictionary:
        return "there is no dictionary, so nothing is translated. A glossary of trigger words would help."
    if not trust:
        return "the alignment does not measure above noise (trust 0), so only the dictionary gives translations."
    return "the alignment is weak (trust under 1), so only the closest neighbours count as translations."


def _coverage(words: set[str], vectors: WordVectors) -> float:
    """The share of the training text's words, counted with repeats, that are among `words`."""
    counts = {word: int(count) for word, count in zip(vectors.words, vectors.counts, strict=True) if has_letters(word)}
    return sum(count for word, count in counts.items() if word in words) / max(sum(counts.values()), 1)


def check_dictionary(
    gate: Gate, name: str, dictionary: Dictionary, coverage: float, source: WordVectors, target: WordVectors
) -> None:
    """For a user's files. A glossary may cover very little of the text, but not nothing."""
    backwards = _coverage({other for word, others in dictionary.items() for other in others if other != word}, source)
    frame = pd.DataFrame({"coverage": [coverage], "coverage by the second column": [backwards]})
    gate.check(
        name,
        frame,
        between(
            "coverage by the second column",
            0,
            max(2 * coverage, CHANCE_COVERAGE),
            "the dictionary is the wrong way round. In align.dictionaries, list a file under the languages of its "
            f"columns in order: {source.lang}-{target.lang} or {target.lang}-{source.lang}.",
        ),
        between(
            "coverage",
            1e-12,
            1,
            f"the dictionary covers almost none of the {source.lang} text. Check its languages and their order.",
        ),
    )


def check_map(gate: Gate, name: str, matrix: Matrix) -> None:
    errors = np.abs(matrix @ matrix.T - np.eye(len(matrix))).max(axis=1)
    frame = pd.DataFrame({"row": range(len(matrix)), "error": errors})
    gate.check(name, frame, between("error", 0, 1e-4, "the map is not orthogonal. Check the vectors."))
