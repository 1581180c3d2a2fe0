"""The search of a large vocabulary, on small ones, against brute force."""

import subprocess
import sys
from pathlib import Path

import faiss
import numpy as np
import pyarrow.parquet as pq
import pytest

from polyevent.lexicon.alignment import neighbours
from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.alignment.neighbours import Effort, Neighbours, largest
from polyevent.lexicon.vectors.table import unit

QUERIES = 400


@pytest.fixture(autouse=True)
def all_are_large(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_WORDS", 0)
    monkeypatch.setattr(neighbours, "SAMPLE", 100)


def languages(spread, dimensions=31):
    """Two vocabularies around the same topics. With a large spread, clusters say little of where a neighbour is."""
    random = np.random.default_rng(0)
    topics = random.normal(size=(40, dimensions))
    return [
        unit(random.choice(topics, size) + spread * random.normal(size=(size, dimensions))) for size in (2500, 2000)
    ]


def brute_force(source, target):
    cosines = source.astype(float) @ target.T
    crowding = np.sort(cosines, 0)[-10:].mean(0)
    return 2 * cosines[:QUERIES] - np.sort(cosines[:QUERIES], 1)[:, -10:].mean(1)[:, None] - crowding, crowding


def agreement(found, scores):
    return (np.take_along_axis(scores, found, 1) >= np.sort(scores)[:, [-found.shape[1]]] - 1e-5).mean()


@pytest.mark.parametrize(("spread", "dimensions"), [(0.5, 31), (100, 31), (1, 130)])
def test_candidates_and_scores_agree_with_brute_force(spread, dimensions):
    source, target = languages(spread, dimensions)
    scores, index = brute_force(source, target)[0], CslsIndex.build(source, target, 10)
    assert agreement(index.best(source[:QUERIES], 3), scores) >= 0.99
    rows = np.arange(QUERIES)
    assert np.abs(index.csls(source[:QUERIES], rows, rows) - scores[rows, rows]).mean() < 1e-3


@pytest.mark.parametrize("exact_words", [0, 5000])
def test_words_beyond_the_limit_are_scored_but_never_found(monkeypatch, tmp_path, exact_words):
    monkeypatch.setattr(neighbours, "EXACT_WORDS", exact_words)
    source, target = languages(0.5)
    CslsIndex.build(source, target, 10).save(tmp_path / "a")
    index, queries = CslsIndex.load(source, target, tmp_path / "a", 10, limit=1000), source[:QUERIES]
    scores, crowding = brute_force(source, target[:1000])[0], brute_force(source, target)[1]
    found, query_crowding = index.best_and_crowding(queries, 3)
    assert agreement(found, scores) >= 0.99
    expected = 2 * queries @ target[1500] - np.sort(queries @ target[:1000].T)[:, -10:].mean(1) - crowding[1500]
    beyond = index.csls(queries, np.arange(QUERIES), np.full(QUERIES, 1500), query_crowding)
    assert np.abs(beyond - expected).mean() < 1e-2


def test_with_exact_searches_poor_bounds_change_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(neighbours, "EFFORTS", ())
    source, target = languages(100)
    scores, crowding = brute_force(source, target)
    bounds = crowding - np.random.default_rng(0).uniform(0, 0.5, len(target))
    CslsIndex(Neighbours(source), target, bounds.astype(np.float32), 10).save(tmp_path / "a")
    found = CslsIndex.load(source, target, tmp_path / "a", 10).best(source[:QUERIES], 3)
    np.testing.assert_array_equal(found, np.argsort(-scores)[:, :3])


def test_an_effort_that_finds_too_little_is_passed_over(monkeypatch):
    monkeypatch.setattr(neighbours, "EFFORTS", (Effort(0.01, 1),))
    source, target = languages(100)
    scores, search = source[:QUERIES] @ target.T, Neighbours(target)
    assert agreement(search.near(source[:QUERIES], 10)[1], scores) < 0.9
    assert agreement(search.nearest(source[:QUERIES], 10)[1], scores) == 1


def test_rows_of_zeros_repeated_rows_and_long_lists():
    source, target = languages(0.5)
    source[:20], target[:20], source[100:700], target[100:700] = 0, 0, source[100], target[100]
    scores, index = brute_force(source, target)[0], CslsIndex.build(source, target, 10)
    for count in 3, 200:
        found = index.best(source[:QUERIES], count)
        assert agreement(found, scores) >= 0.99
        assert all(len(set(rows)) == count and min(rows) >= 0 for rows in found.tolist())
    assert index.best(source[:0], 3).shape == (0, 3)


def test_results_repeat_on_any_number_of_threads():
    source, target = languages(100)
    before, found = faiss.omp_get_max_threads(), []
    for threads in 2, 1:
        faiss.omp_set_num_threads(threads)
        found.append(Neighbours(target).near(source, 10)[1])
    faiss.omp_set_num_threads(before)
    np.testing.assert_array_equal(*found)


def test_the_search_does_not_load_torch_beside_faiss():
    code = "import sys, polyevent.lexicon.alignment.aligning, polyevent.lexicon.candidates;"
    code += "sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_table_with_words_opens_and_is_saved_without_them(tmp_path):
    released = Path(__file__).parents[2] / "releases/0.2.0/liu2019/models/alignment/es.crowding.parquet"
    table = pq.read_table(released)
    assert table.column_names == ["word", "crowding"]
    vectors = languages(1)[0][: len(table)]
    CslsIndex.load(vectors, vectors, released, 10).save(tmp_path / "a")
    assert pq.read_table(tmp_path / "a").to_pydict() == {"crowding": table["crowding"].to_pylist()}


def test_the_largest_scores_are_those_of_a_full_sort():
    scores = np.random.default_rng(0).normal(size=(50, 1003)).astype(np.float32)
    scores[0, -1] = 9  # past the last whole group
    found, columns = largest(scores, 5)
    np.testing.assert_array_equal(columns, np.argsort(-scores, axis=1)[:, :5])
    np.testing.assert_array_equal(found, np.take_along_axis(scores, columns, axis=1))


def test_an_index_with_borrowed_bounds_ranks_as_one_built_alone(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_WORDS", 400)
    random = np.random.default_rng(0)
    sources, targets, shift = unit(random.normal(size=(3, 400, 8)).astype(np.float32))
    _, unmapped = CslsIndex.build_both(unit(sources + 0.3 * shift), sources, targets, 10)
    expected = CslsIndex.build(sources, targets, 10).best(sources[:50], 5)
    np.testing.assert_array_equal(unmapped.best(sources[:50], 5), expected)
