from collections import Counter

import numpy as np

from polyevent.lexicon.dictionaries.ranking import rank
from polyevent.lexicon.vectors.subword_vectors import SubwordVectors


def test_a_frequent_word_comes_before_a_rare_one():
    assert rank({"house": Counter(["morada", "casa"])}, "es") == {"house": ["casa", "morada"]}


def test_agreement_decides_between_equally_rare_words():
    assert rank({"a": Counter({"qqx": 1, "qqy": 2})}, "es") == {"a": ["qqy", "qqx"]}


def test_similarity_decides_between_otherwise_equal_words():
    vectors = {"a": [1, 0], "qqx": [0, 1], "qqy": [1, 0]}
    ranked = rank({"a": Counter(["qqx", "qqy"])}, "es", lambda words: np.array([vectors[word] for word in words]))
    assert ranked == {"a": ["qqy", "qqx"]}


def test_a_copy_of_the_word_is_the_last_resort():
    assert rank({"no": Counter({"no": 2, "qqx": 1}), "john": Counter(["john"])}, "es") == {"no": ["qqx", "no"]}


def test_subword_vectors_are_of_unit_length_and_independent_of_their_batch(tiny_encoder):
    embed = SubwordVectors(str(tiny_encoder))
    vectors = embed(["died", "stepped down", "murió"])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.allclose(vectors[2], embed(["murió"])[0])
