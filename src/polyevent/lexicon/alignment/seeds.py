"""Aligning with only some of a dictionary's pairs."""

import logging
from collections import Counter
from typing import Any

from polyevent.lexicon.alignment.aligning import Alignment, align, held_out_of, usable
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.table import WordVectors

log = logging.getLogger(__name__)


def align_with_fewer(
    source: WordVectors,
    target: WordVectors,
    dictionary: Dictionary,
    test: Dictionary | None,
    limit: int | None,
    **options: Any,
) -> Alignment:
    """`align` on at most `limit` seed pairs, measured on the same words whatever the limit.

    Each word's best-attested translation comes before any word's second, and frequent words come first.
    """
    if limit is None:
        return align(source, target, dictionary, test, **options)
    entries = usable(dictionary, source, target)
    test = test or {word: dictionary[word] for word in held_out_of(entries)}
    ranked = sorted(
        (rank, place, word, other)
        for place, (word, others) in enumerate(entries.items())
        if word not in test
        for rank, other in enumerate(sorted(others, key=lambda o: (o == word, -dictionary[word][o], target.rows[o])))
    )
    if len(ranked) < limit:
        log.warning("align.seed_pairs is %s, but only %s pairs can be used.", f"{limit:,}", f"{len(ranked):,}")
    seeds: Dictionary = {}
    for _, _, word, other in ranked[:limit]:
        seeds.setdefault(word, Counter())[other] = dictionary[word][other]
    alignment = align(source, target, seeds, test or None, **options)
    alignment.figures["dictionary_pairs"] = sum(map(len, dictionary.values()))
    alignment.figures["pairs_with_vectors"] = sum(map(len, entries.values()))
    return alignment
