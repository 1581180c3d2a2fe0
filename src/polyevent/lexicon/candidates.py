"""Each source word's best translations."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.lexicon.vectors.table import Matrix, WordVectors
from polyevent.text.script import has_spaces_in_words

# With bonuses, a word further down the CSLS order may win.
POOL_FACTOR = 4
NO_ENTRY: Counter[str] = Counter()
COMMON = 10  # uses in the target's text that always count
ADDED_LEAD = 0.45  # of a translation that the user added, over the word's best prior
RANKED_WORDS, UNRANKED = 50_000, 100_000  # of wordfreq's list, and the rank of any other word
TOP_RANK = 300  # being more frequent than this counts no further, or else function words would win


def commonness(keys: Sequence[str], lang: str | None) -> np.ndarray:
    """ln(UNRANKED / rank) in a public list. Where words have spaces, the list has only syllables, and is not used."""
    listed = () if lang is None or has_spaces_in_words(lang) else common_words(lang, RANKED_WORDS)
    ranks = {word: rank for rank, word in reversed(list(enumerate(listed, 1)))}
    return np.log(UNRANKED / np.maximum([ranks.get(key, UNRANKED) for key in keys], TOP_RANK))


def rank_candidates(
    source: WordVectors,
    rows: Sequence[int],
    matrix: Matrix,
    target: WordVectors,
    index: CslsIndex,
    count: int,
    dictionary: Dictionary | None = None,
    dictionary_bonus: float = 0.0,
    attested_bonus: float = 0.0,
    inflection_bonus: float = 0.0,
    added: Dictionary | None = None,
    trust: float = 1.0,
    frequency_bonus: float = 0.0,
) -> pa.Table:
    """The `count` best candidates of the source words in `rows`: by CSLS alone, unless bonuses are given.

    With a `dictionary_bonus`, the dictionary's pairs that are also in `added` come first. CSLS is weighted by
    `trust`, and of the neighbours that no dictionary supports, only that share with the highest CSLS remain.
    """
    queries = source.matrix[list(rows)] @ matrix.T
    nearest, crowding = index.best_and_crowding(
        queries,
        count * POOL_FACTOR if dictionary_bonus or attested_bonus or inflection_bonus or frequency_bonus else count,
    )
    forms: dict[str, list[str]] = {}
    if dictionary and inflection_bonus:
        from polyevent.lexicon.dictionaries.inflection import inflected

        forms = inflected(dictionary, (source.keys[row] for row in rows), source.lang, target.rows, target.lang)
    pairs = []
    for query, row in enumerate(rows):
        word = source.keys[row]
        listed = (dictionary or {}).get(word, NO_ENTRY)
        # MUSE pairs many words with themselves; that is evidence only where it offers nothing else.
        votes = {target.rows[t]: n for t, n in listed.items() if t in target.rows and (t != word or len(listed) == 1)}
        related = dict.fromkeys(target.rows[form] for form in forms.get(word, ()))
        pool = dict.fromkeys([*nearest[query].tolist(), *(votes if dictionary_bonus else ()), *related])
        added_rows = {target.rows.get(t) for t in (added or {}).get(word, ())} if dictionary_bonus else set()
        pairs += [(query, other, votes.get(other, 0), other in related, other in added_rows) for other in pool]
    query_rows, target_rows, agreement, is_form, is_added = np.array(pairs, dtype=np.int64).reshape(-1, 5).T
    csls = index.csls(queries, query_rows, target_rows, crowding)
    # Being frequent counts up to the source word's own rate, or else function words would win everywhere.
    source_counts = source.counts[list(rows)] * target.counts.sum() / max(source.counts.sum(), 1)
    uses = np.minimum(target.counts[target_rows], np.maximum(source_counts, COMMON)[query_rows])
    prior = (
        trust * csls
        + dictionary_bonus * np.sqrt(agreement)
        + inflection_bonus * is_form
        + attested_bonus * np.log1p(uses)
    )
    if frequency_bonus:
        prior += frequency_bonus * commonness(target.keys, target.lang)[target_rows]
    best = np.full(len(rows), -np.inf)
    np.maximum.at(best, query_rows, prior)
    prior = np.where(is_added, best[query_rows] + ADDED_LEAD, prior)

    order = np.lexsort((-prior, query_rows))
    unsupported = (agreement == 0) & (is_form == 0) & (is_added == 0)
    if trust < 1 and unsupported.any():
        order = order[(~unsupported | (csls > np.quantile(csls[unsupported], 1 - trust)))[order]]
    ranks = np.arange(len(order)) - np.searchsorted(query_rows[order], query_rows[order]) + 1
    kept = order[ranks <= count]
    columns = [
        pa.array(source.words).take(np.asarray(rows, dtype=np.int64)[query_rows[kept]]),
        ranks[ranks <= count],
        pa.array(target.words).take(target_rows[kept]),
        csls[kept],
        agreement[kept],
        prior[kept].astype(np.float32),
    ]
    return pa.table(columns, names=CANDIDATES.names).cast(CANDIDATES)
