"""How well each term of the text would do as a trigger of each type."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from polyevent.expansion.term_vectors import TermVectors
from polyevent.expansion.terms import Terms
from polyevent.lexicon.vectors.table import Matrix, unit

KEYWORD_USES = 3  # of a keyword in the text, which stand in for labelled triggers
NEAREST_WEIGHT = 0.35  # of the similarity to the nearest seed. The rest is that to the seeds' centre
WORDING_WEIGHT = 0.5  # of a type's name and description, against 1 for its seeds together
NAME_LIKENESS = 0.8  # of a word that is the type's name
APT_NAME = 0.3  # a name that is less like the type's seeds, such as "Other", says nothing of them
NAME_PENALTY = 0.3  # for an ordinary word that serves as a name
TOPIC_WEIGHT = 0.5  # of a sentence's similarity to the seeds' sentences, in telling a word's senses apart
SAME_SENSE = 0.3  # a use that fits worse than the word's best by more than this may have another sense
SENSE_PENALTY = 0.8  # times the rest of that gap
LEFT_OUT_PENALTY = 0.15  # for a word that the labelled sentences always leave unlabelled
EVENT_WEIGHT = 0.8  # of how much a term is like the seeds of any type, and unlike other words
RANDOM_TERMS = 1000


@dataclass
class Evidence:
    """What is known of one type. Rows are those of `Terms`."""

    name: str  # in plain words
    wording: list[str]  # its full name, and any description
    triggers: list[int] = field(default_factory=list)
    keywords: list[np.ndarray] = field(default_factory=list)  # for each, the rows where it occurs


def guess(
    terms: Terms, vectors: TermVectors, evidence: Sequence[Evidence], others: np.ndarray, random: np.random.Generator
) -> Matrix:
    """Scores, as terms × types. `others` marks the terms that are labelled as no trigger."""
    seeds = [_seeds(known, terms, vectors) for known in evidence]
    likeness = np.column_stack([_likeness(*pair, terms, vectors) for pair in zip(evidence, seeds, strict=True)])
    all_seeds = np.concatenate(seeds)
    chosen, left_out = Counter(terms.lemmas[all_seeds]), Counter(terms.lemmas[others])
    left_out_share = np.array([left_out[lemma] / (left_out[lemma] + chosen[lemma] + 1) for lemma in terms.lemmas])
    any_type = EVENT_WEIGHT * _eventfulness(vectors, all_seeds, others, random) - LEFT_OUT_PENALTY * left_out_share
    return likeness + any_type[:, None].astype(np.float32)


def _seeds(known: Evidence, terms: Terms, vectors: TermVectors) -> np.ndarray:
    """The rows of the type's triggers, and of the uses of each keyword that best fit all that is known of it."""
    meaning = unit(vectors.alone[[*known.triggers, *(rows[0] for rows in known.keywords)]].mean(axis=0))
    meaning = unit(meaning + vectors.of_texts(known.wording).mean(axis=0))
    fits = (vectors.in_context[rows] @ meaning - terms.in_name[rows] for rows in known.keywords)
    chosen = (rows[np.argsort(-fit)[:KEYWORD_USES]] for rows, fit in zip(known.keywords, fits, strict=True))
    return np.concatenate([np.array(known.triggers, dtype=int), *chosen])


def _likeness(known: Evidence, seeds: np.ndarray, terms: Terms, vectors: TermVectors) -> np.ndarray:
    """Each term's similarity to the seeds: the mean of that alone, and that in context."""

    def similarity(matrix: Matrix, centre: Matrix) -> np.ndarray:
        return NEAREST_WEIGHT * (matrix @ matrix[seeds].T).max(axis=1) + (1 - NEAREST_WEIGHT) * (matrix @ unit(centre))

    name, *wording = vectors.of_texts([known.name, *known.wording])
    centre = vectors.alone[seeds].mean(axis=0)
    alone = similarity(vectors.alone, centre + WORDING_WEIGHT * np.mean(wording, axis=0))
    in_context = similarity(vectors.in_context, vectors.in_context[seeds].mean(axis=0))
    likeness = (alone + in_context) / 2
    if name @ unit(centre) > APT_NAME:
        likeness = np.maximum(likeness, NAME_LIKENESS * (vectors.alone @ name))
    topic = vectors.topics @ unit(vectors.topics[terms.sentence[seeds]].mean(axis=0))
    fit = in_context + TOPIC_WEIGHT * topic[terms.sentence]
    likeness -= SENSE_PENALTY * _sense_gap(fit, seeds, terms)
    # Some types' triggers are often in names, as in "the Battle of Hastings".
    return likeness if terms.in_name[known.triggers].any() else likeness - NAME_PENALTY * terms.in_name


def _sense_gap(fit: np.ndarray, seeds: np.ndarray, terms: Terms) -> np.ndarray:
    """How much worse each term fits than the best use of the same word, as "fired" does beside "fire broke out"."""
    best = np.full(terms.lemma_ids.max() + 1, -np.inf, dtype=fit.dtype)
    np.maximum.at(best, np.delete(terms.lemma_ids, seeds), np.delete(fit, seeds))  # a seed fits itself too well
    return np.maximum(best[terms.lemma_ids] - fit - SAME_SENSE, 0)


def _eventfulness(
    vectors: TermVectors, seeds: np.ndarray, others: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """From 0 to 1. It tells "married" from "wife", which are alike in meaning."""
    # Nearly all words are no trigger, so a random sample serves where few or none are labelled.
    rows = np.union1d(np.flatnonzero(others), [*seeds, *random.integers(len(others), size=RANDOM_TERMS)])
    if (is_seed := np.isin(rows, seeds)).all():
        return np.ones(len(others))
    model = LogisticRegression(C=3, class_weight="balanced", max_iter=1000).fit(vectors.in_context[rows], is_seed)
    return expit(model.decision_function(vectors.in_context) / 2)
