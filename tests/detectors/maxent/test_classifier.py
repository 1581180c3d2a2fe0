from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from polyevent import Document, PolyeventError, Trigger
from polyevent.detectors.maxent.classifier import Classifier, TriggerRows, design_matrix
from polyevent.detectors.maxent.training import fit, iob_labels


def table_of(words, features=None, sentences=None):
    """Each word is one character of one document."""
    places = {"start": range(len(words)), "end": range(1, len(words) + 1), "sentence": sentences or [0] * len(words)}
    return pa.table({"doc_id": ["a"] * len(words), "word": words, "base": features or [[]] * len(words), **places})


def test_iob_labels_and_what_they_cannot_express():
    triggers = (Trigger(0, 2, "ab", "Business:Merge-Org"), Trigger(1, 2, "b", "Die"), Trigger(3, 4, "d", "Die"))
    skipped = Counter()
    labels = iob_labels(table_of(list("abcd")), [Document("a", "abcd", "en", triggers)], skipped)
    assert labels.tolist() == ["B-Business:Merge-Org", "I-Business:Merge-Org", "O", "B-Die"]
    assert skipped.total() == 1


@pytest.mark.parametrize("kinds", [["B-Die"], ["B-Die", "B-Hit"]])
def test_thinning_common_words_gives_the_fit_on_all_of_them(kinds):
    rows = [("the", ["x"], "O")] * 50 + [("shot", ["x", "y"], "O")] * 7
    rows += [("shot", ["x", "y", kind], kind) for kind in kinds] * 5
    words, features, labels = map(list, zip(*rows, strict=True))
    table = table_of(words, features)
    classifier = fit(table, ["base"], np.array(labels, dtype=object), 2.0, "en")
    matrix = DictVectorizer(sparse=False).fit_transform(dict.fromkeys(names, 1) for names in features)
    plain = LogisticRegression(C=2.0, tol=1e-8).fit(matrix, labels)
    expected = plain.predict_proba(matrix)[:, [list(plain.classes_).index(label) for label in classifier.labels]]
    assert classifier.probabilities(design_matrix(table, ["base"], classifier.names)) == pytest.approx(
        expected, abs=0.01
    )


def test_data_without_triggers_is_refused():
    with pytest.raises(PolyeventError, match="0 of the 2 training words"):
        fit(table_of(["a", "b"]), ["base"], np.array(["O", "O"], dtype=object), 1.0, "en")


def test_a_trigger_continues_only_within_its_type_and_sentence():
    labels = ["O", "B-A-x", "I-A-x", "I-B"]
    table = table_of(list("abcdefg"), sentences=[0, 0, 0, 1, 1, 1, 1])
    runs = Classifier(labels, pa.array([]), np.zeros(0)).runs(table, np.eye(4)[[1, 1, 2, 2, 3, 0, 3]], 0.5)
    assert [run[:3] for run in runs] == [(0, 0, "A-x"), (1, 2, "A-x"), (3, 3, "A-x"), (4, 4, "B"), (6, 6, "B")]


def test_reasons_are_the_features_that_raise_the_odds():
    names, weights = pa.array(["bias", "x", "y", "z"]), np.array([[0, -2], [0, 1], [0, 3], [0, 9]], np.float32)
    matrix = design_matrix(table_of(["a", "b"], [["z"], ["x", "unseen", "y"]]), ["base"], names)
    assert Classifier(["O", "B-A"], names, weights).reasons(matrix, TriggerRows(1, 1, "A", 1)) == [("y", 3), ("x", 1)]
