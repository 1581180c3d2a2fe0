"""Fitting the classifier to a table of features."""

import logging
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.linear_model import LogisticRegression

from polyevent.detectors.maxent.classifier import BIAS, OUTSIDE, Classifier, design_matrix
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.lexicon.vectors.privacy import MIN_COUNT, common_words

log = logging.getLogger(__name__)

EXAMPLES_OF_A_WORD = 4  # of one that is never in a trigger
MAX_ITERATIONS = 200


def iob_labels(table: pa.Table, documents: Sequence[Document], skipped: Counter[str]) -> np.ndarray:
    """A label for each row. A word takes the type of the first trigger that touches it."""
    labels = np.full(len(table), OUTSIDE, dtype=object)
    ids, starts, ends = (table[name].to_numpy() for name in ("doc_id", "start", "end"))
    firsts = np.flatnonzero(np.r_[True, ids[1:] != ids[:-1]]).tolist()
    triggers = {document.id: document.triggers or () for document in documents}
    for first, stop in zip(firsts, [*firsts[1:], len(table)], strict=True):
        for trigger in triggers[ids[first]]:
            for start, end in trigger.spans:
                low = first + np.searchsorted(ends[first:stop], start, side="right")
                high = first + np.searchsorted(starts[first:stop], end)
                if low >= high or (labels[low:high] != OUTSIDE).any():
                    skipped["triggers that have no word of their own, which IOB cannot label"] += 1
                else:
                    labels[low:high] = f"I-{trigger.type}"
                    labels[low] = f"B-{trigger.type}"
    return labels


def _subsample_common_words(table: pa.Table, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their weights. Most of any text is words like "the", so a few of each stand for them all."""
    words = pc.dictionary_encode(pc.utf8_lower(table["word"])).combine_chunks().indices.to_numpy()
    counts = np.bincount(words)
    steps = np.ceil(counts / EXAMPLES_OF_A_WORD).astype(int)
    steps[words[inside]] = 1
    order = np.argsort(words, kind="stable")
    turns = np.arange(len(words)) - np.repeat(np.cumsum(counts) - counts, counts)
    rows = np.sort(order[turns % steps[words[order]] == 0])
    return rows, (counts / np.bincount(words[rows]))[words[rows]]


def _without_rare_neighbours(features: set[str], table: pa.Table, lang: str) -> set[str]:
    """A model lists its features, and a rare word beside a trigger may be a name or an id number."""
    base = pc.list_flatten(table["base"])
    counts = pc.value_counts(base.filter(pc.starts_with(base, "lemma="))).to_pylist()
    lemmas = (row["values"] for row in counts if row["counts"] >= MIN_COUNT or row["values"] in features)
    allowed = {"<start>", "<end>", *common_words(lang), *(word for name in lemmas for word in name[6:].split())}
    return {name for name in features if allowed.issuperset(name.partition("lemma=")[2].split())}


def fit(table: pa.Table, columns: Sequence[str], labels: np.ndarray, variance: float, lang: str) -> Classifier:
    """Only the features that some trigger has get weights."""
    inside = labels != OUTSIDE
    if inside.all() or not inside.any():
        raise PolyeventError(
            f"{inside.sum():,} of the {len(labels):,} training words are in triggers, and both label_names are needed. "
            "Add labelled documents, or raise maxent.label_share."
        )
    triggers = table.filter(inside)
    seen = {name for column in columns for name in pc.unique(pc.list_flatten(triggers[column])).to_pylist()}
    if "base" in columns:
        seen = _without_rare_neighbours(seen, table, lang)
    names = pa.array([BIAS, *sorted(seen)], pa.string())
    label_names = [OUTSIDE, *sorted(set(labels[inside]))]
    rows, weights = _subsample_common_words(table, inside)
    regression = LogisticRegression(C=variance, solver="newton-cg", max_iter=MAX_ITERATIONS, tol=1e-5)
    with warnings.catch_warnings(action="ignore"):
        regression.fit(
            design_matrix(table.take(rows), columns, names)[:, 1:],
            pc.index_in(pa.array(labels[rows]), pa.array(label_names)).to_numpy(),
            sample_weight=weights,
        )
    if regression.n_iter_[0] >= MAX_ITERATIONS:
        log.warning("The classifier had not converged after %d iterations. Lower maxent.variance.", MAX_ITERATIONS)
    found = np.vstack([regression.intercept_, regression.coef_.T]).astype(np.float32)
    # Given two labels, scikit-learn fits only the second's weights against the first.
    return Classifier(
        label_names, names, np.pad(found, ((0, 0), (1, 0))) if len(label_names) == 2 else found - found[:, :1]
    )
