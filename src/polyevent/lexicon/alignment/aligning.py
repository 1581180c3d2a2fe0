"""Aligning two languages' vectors with a dictionary, and measuring the result on held-out words."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyevent.errors import PolyeventError
from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.alignment.procrustes import procrustes
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.table import Matrix, WordVectors

HELDOUT_SHARE = 0.1
MAX_HELDOUT_WORDS = 1500
GLOSSARY_WORDS = 200


@dataclass
class Alignment:
    matrix: Matrix
    index: CslsIndex | None  # None with no word to test
    figures: dict[str, Any]


def usable(dictionary: Dictionary, source: WordVectors, target: WordVectors) -> dict[str, list[str]]:
    """The entries that have vectors on both sides, most frequent source word first."""
    words = sorted((word for word in dictionary if word in source.rows), key=source.rows.__getitem__)
    entries = ((word, [other for other in dictionary[word] if other in target.rows]) for word in words)
    return {word: translations for word, translations in entries if translations}


def looks_backwards(dictionary: Dictionary, source: WordVectors, target: WordVectors) -> bool:
    """Whether far more pairs have vectors when read from right to left."""
    pairs = [(word, other) for word, translations in dictionary.items() for other in translations if word != other]
    forwards = sum(word in source.rows and other in target.rows for word, other in pairs)
    return sum(other in source.rows and word in target.rows for word, other in pairs) > 2 * forwards


def held_out_of(entries: dict[str, list[str]]) -> dict[str, list[str]]:
    """A hashed share of the words. One that translates only as itself would flatter the score."""
    words = sorted(
        (word for word, translations in entries.items() if word not in translations),
        key=lambda word: hashlib.sha256(word.encode()).digest(),
    )
    return {word: entries[word] for word in words[: min(int(len(words) * HELDOUT_SHARE), MAX_HELDOUT_WORDS)]}


def _precision(
    index: CslsIndex | None, queries: Matrix, answers: list[list[str]], target: WordVectors
) -> dict[str, Any]:
    if index is None or not answers:
        return {"p_at_1": None, "p_at_5": None}
    best = index.best(queries, 5)
    hits = np.array([[target.keys[row] in right for row in rows] for rows, right in zip(best, answers, strict=True)])
    return {"p_at_1": round(100 * float(hits[:, 0].mean()), 2), "p_at_5": round(100 * float(hits.any(1).mean()), 2)}


def align(
    source: WordVectors,
    target: WordVectors,
    dictionary: Dictionary,
    test: Dictionary | None = None,
    *,
    name: str,
    neighbours: int = 10,
    identity_pull: float | None = None,
    search_words: int | None = None,
) -> Alignment:
    """Fit W on the dictionary less the test words. With no `test`, a tenth of its words are held out.

    `identity_pull` is given for vectors that share a space; the identity map is then measured too.
    r_X is over the first `search_words` source words.
    """
    dimensions = source.matrix.shape[1]
    if dimensions != target.matrix.shape[1]:
        raise PolyeventError(
            f"{name}: the source vectors have {dimensions} dimensions and the target's {target.matrix.shape[1]}. "
            "Give vectors of one size."
        )
    if looks_backwards(dictionary, source, target):
        raise PolyeventError(f"{name}: the dictionary is the wrong way round. Put the source word first on each line.")
    entries = usable(dictionary, source, target)
    held_out = held_out_of(entries) if test is None else usable(test, source, target)
    if test is not None and not held_out:
        raise PolyeventError(f"{name}: no test pair has vectors on both sides. Check its languages and their order.")
    excluded = held_out if test is None else test
    seeds = [(word, other) for word, others in entries.items() if word not in excluded for other in others]
    if not seeds:
        raise PolyeventError(
            f"{name}: none of the {len(dictionary):,} dictionary words is left with vectors on both sides, once the "
            "test words are held out. Check the dictionary's languages, and that it is not the test list."
        )
    matrix = procrustes(
        source.matrix[[source.rows[word] for word, _ in seeds]],
        target.matrix[[target.rows[other] for _, other in seeds]],
        identity_pull or 0.0,
    )
    searched = source.matrix[:search_words]
    if identity_pull is None:
        index = CslsIndex.build(searched @ matrix.T, target.matrix, neighbours)
    else:
        index, unmapped = CslsIndex.build_both(searched @ matrix.T, searched, target.matrix, neighbours)
    queries, answers = source.matrix[[source.rows[word] for word in held_out]], list(held_out.values())
    figures = {
        **_precision(index, queries @ matrix.T, answers, target),
        "test_words": len(held_out),
        "seed_pairs": len(seeds),
        "dictionary_pairs": sum(map(len, dictionary.values())),
        "pairs_with_vectors": sum(map(len, entries.values())),
    }
    if identity_pull is not None:
        figures["identity"] = _precision(unmapped, queries, answers, target)
    return Alignment(matrix, index, figures)


def align_glossary(
    source: WordVectors, target: WordVectors, dictionary: Dictionary, neighbours: int, search_words: int | None = None
) -> Alignment:
    """The identity map, for a dictionary too small to fit one. All of its words are then test words."""
    entries = usable(dictionary, source, target)
    tested = {word: translations for word, translations in entries.items() if word not in translations}
    index = CslsIndex.build(source.matrix[:search_words], target.matrix, neighbours) if tested else None
    queries = source.matrix[[source.rows[word] for word in tested]]
    figures = {
        **_precision(index, queries, list(tested.values()), target),
        "test_words": len(tested),
        "seed_pairs": 0,
        "dictionary_pairs": sum(map(len, dictionary.values())),
        "pairs_with_vectors": sum(map(len, entries.values())),
    }
    return Alignment(np.eye(source.matrix.shape[1], dtype=np.float32), index, figures)


def describe(figures: dict[str, Any]) -> str:
    seeds = f"{figures['seed_pairs']:,} seed pairs"
    if not figures["test_words"]:
        return f"{seeds}; too few words to hold any out, so precision was not measured"
    line = (
        f"P@1 {figures['p_at_1']:.1f}, P@5 {figures['p_at_5']:.1f} on {figures['test_words']:,} held-out words; {seeds}"
    )
    return line + (f"; the identity map's P@1 is {figures['identity']['p_at_1']:.1f}" if "identity" in figures else "")
