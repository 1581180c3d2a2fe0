"""Candidates from the dictionary alone, for a target whose alignment is not trusted."""

import math
from collections.abc import Iterable

import pyarrow as pa

from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.candidates import ADDED_LEAD, COMMON, NO_ENTRY
from polyevent.lexicon.dictionaries.inflection import lemmatiser
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.settings import IndexSettings
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.text.spelling import is_translation


def listed_candidates(
    words: Iterable[str],
    source: str,
    target: WordVectors,
    dictionary: Dictionary,
    added: Dictionary,
    settings: IndexSettings,
) -> pa.Table:
    """The translations of each word and of its lemma, whether or not they have vectors. CSLS is given as 0."""
    lemma_of, uses = lemmatiser(source), dict(zip(target.keys, target.counts.tolist(), strict=True))
    rows = []
    for word in words if dictionary else ():
        keys, votes = (word, lemma_of(word)), dictionary.get(word, NO_ENTRY)
        priors = {
            entry: settings.dictionary_bonus * math.sqrt(votes.get(entry, 0))
            + settings.attested_bonus * math.log1p(min(uses.get(entry, 0), COMMON))
            for key in keys
            for entry in dictionary.get(key, ())
            if is_translation(key, entry) and entry != word
        }
        corrections = [entry for key in keys for entry in added.get(key, ()) if entry in priors]
        priors |= dict.fromkeys(corrections, max(priors.values(), default=0) + ADDED_LEAD)
        best = sorted(priors, key=priors.__getitem__, reverse=True)[: settings.candidates]
        rows += [(word, rank, entry, 0.0, votes.get(entry, 0), priors[entry]) for rank, entry in enumerate(best, 1)]
    return pa.table(list(zip(*rows, strict=True)), schema=CANDIDATES) if rows else CANDIDATES.empty_table()
