"""For each term of the text, the probability that it is a trigger of each type.

A term is first scored by its likeness to the known triggers. A linear classifier then learns from the clear cases.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from polyevent.expansion.term_vectors import TermVectors
from polyevent.expansion.terms import Terms
from polyevent.lexicon.vectors.table import Matrix, unit

KEYWORD_USES = 3  # of a keyword in the text, which stand in for labelled triggers
WORDING_WEIGHT = 0.5  # of a type's name and description, against 1 for its triggers together
NAME_LIKENESS = 0.8  # a word that is the type's name counts as this close to a known trigger
APT_NAME = 0.3  # a name that is less like the type's triggers, such as "Other", says nothing of them
NAME_PENALTY = 0.2  # for an ordinary word that serves as a name
EVENT_WEIGHT = 0.4  # of how much a term is like the triggers of any type, and unlike other words
CLEAR_TRIGGER, CLEAR_OTHER = 0.97, 0.72  # scores
SCORE_SPREAD = 0.05  # turns a score's distance from CLEAR_TRIGGER into a logit
USES_PER_WORD = 20  # that the classifier learns from, so that a frequent trigger does not drown the others
OTHER_TERMS = 6000  # that it learns from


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
    """Terms × types. `others` marks the terms that are labelled as no trigger."""
    seeds = [_seeds(known, terms, vectors) for known in evidence]
    scores = np.column_stack([_likeness(*pair, terms, vectors) for pair in zip(evidence, seeds, strict=True)])
    classes = np.full(len(scores), -1)  # 0 is no event
    # Nearly all words are no trigger, so a random sample serves where few or none are labelled.
    classes[_sample(np.ones_like(others), OTHER_TERMS // 6, random) | others] = 0
    classes[np.concatenate(seeds)] = 1
    scores += EVENT_WEIGHT * expit(_logits(vectors, classes, 2, "balanced")[:, 1:] / 2)

    best, uses = scores.max(axis=1), Counter(terms.keys)
    kept = random.random(len(best)) * [uses[key] for key in terms.keys] < USES_PER_WORD
    classes = np.where((best > CLEAR_TRIGGER) & kept, scores.argmax(axis=1) + 1, -1)
    classes[_sample(best < CLEAR_OTHER, OTHER_TERMS, random) | others] = 0
    for number, rows in enumerate(seeds, 1):
        classes[rows] = number
    learnt = softmax(_logits(vectors, classes, len(seeds) + 1), axis=1)[:, 1:]
    # The classifier is slow to believe in a rare type, and the score is not.
    return (learnt + expit((scores - CLEAR_TRIGGER) / SCORE_SPREAD) * (scores == best[:, None])) / 2


def _seeds(known: Evidence, terms: Terms, vectors: TermVectors) -> np.ndarray:
    """The rows of the type's triggers, and of the uses of each keyword that best fit all that is known of it."""
    meaning = unit(vectors.alone[[*known.triggers, *(rows[0] for rows in known.keywords)]].mean(axis=0))
    meaning = unit(meaning + vectors.of_texts(known.wording).mean(axis=0))
    fits = (vectors.in_context[rows] @ meaning - terms.in_name[rows] for rows in known.keywords)
    chosen = (rows[np.argsort(-fit)[:KEYWORD_USES]] for rows, fit in zip(known.keywords, fits, strict=True))
    return np.concatenate([np.array(known.triggers, dtype=int), *chosen])


def _likeness(known: Evidence, seeds: np.ndarray, terms: Terms, vectors: TermVectors) -> np.ndarray:
    """Each term's mean similarity to the nearest seed and to the seeds' centre, both alone and in context."""
    name, *wording = vectors.of_texts([known.name, *known.wording])
    centre = vectors.alone[seeds].mean(axis=0)
    centres = (centre + WORDING_WEIGHT * np.mean(wording, axis=0), vectors.in_context[seeds].mean(axis=0))
    likeness = (
        sum(
            (matrix @ matrix[seeds].T).max(axis=1) + matrix @ unit(middle)
            for matrix, middle in zip((vectors.alone, vectors.in_context), centres, strict=True)
        )
        / 4
    )
    if name @ unit(centre) > APT_NAME:
        likeness = np.maximum(likeness, NAME_LIKENESS * vectors.alone @ name)
    # Some types' triggers are often in names, as in "the Battle of Hastings".
    return likeness if terms.in_name[known.triggers].any() else likeness - NAME_PENALTY * terms.in_name


def _sample(allowed: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    return allowed & (random.random(len(allowed)) * allowed.sum() < size)


def _logits(vectors: TermVectors, classes: np.ndarray, count: int, class_weight: str | None = None) -> Matrix:
    """Terms × classes, from a logistic regression on the terms whose class is not -1."""
    rows = classes >= 0
    model = LogisticRegression(C=3, class_weight=class_weight, tol=1e-3, max_iter=1000)
    model.fit(np.hstack([vectors.alone[rows], vectors.in_context[rows]]), classes[rows])
    first, second = np.split(model.coef_.T.astype(np.float32), 2)
    logits = np.full((len(classes), count), -np.inf, dtype=np.float32)
    logits[:, 0] = 0  # of two classes, scikit-learn gives only the second's logit
    columns = model.classes_[-len(model.coef_) :]
    logits[:, columns] = vectors.alone @ first + vectors.in_context @ second + model.intercept_
    return logits
