import numpy as np
import pytest
from scipy import stats

from polyevent import Document, PolyeventError, Trigger
from polyevent.scoring import Scores, compare, score


def system(gold, rng, recall, partial=False):
    """Scores with random counts for documents that hold `gold` triggers each."""
    correct = rng.binomial(gold, recall)
    predicted = correct + rng.binomial(1, 0.3, len(gold))
    rows = np.column_stack([correct * (rng.random(len(gold)) if partial else 1.0), predicted, gold])
    return Scores({}, [(None, str(n)) for n in range(len(gold))], {"type": rows, "span": rows}, {})


def f1(rows):
    correct, predicted, gold = np.moveaxis(rows.sum(axis=-2), -1, 0)
    return 200 * correct / (predicted + gold)


# SciPy enumerates every swap of the small corpora. The large one has groups of more than 64 equal documents.
@pytest.mark.parametrize(("size", "partial", "seed"), [(10, False, 1), (10, False, 2), (11, True, 3), (700, False, 4)])
def test_p_value_agrees_with_scipy(size, partial, seed):
    rng = np.random.default_rng(seed)
    gold = rng.integers(1, 3, size)
    a, b = system(gold, rng, 0.6, partial), system(gold, rng, 0.63, partial)
    rows = np.concatenate([a.views["type"], b.views["type"]])
    expected = stats.permutation_test(
        (np.arange(size), size + np.arange(size)),
        lambda x, y, axis: abs(f1(rows[x]) - f1(rows[y])),
        permutation_type="samples",
        alternative="greater",
        n_resamples=4096,
        batch=512,
        rng=0,
    ).pvalue
    assert 0.02 < expected < 0.98
    assert compare(a, b).p_value == pytest.approx(expected, abs=0.02)


def test_interval_agrees_with_scipy():
    rng = np.random.default_rng(0)
    scores = system(rng.integers(0, 5, 200), rng, 0.6)
    rows = scores.views["type"]
    expected = stats.bootstrap((np.arange(200),), lambda x, axis: f1(rows[x]), method="percentile", rng=0)
    interval = scores.to_dict(rounds=10_000)["interval"]
    assert (interval["low"], interval["high"]) == pytest.approx(expected.confidence_interval, abs=0.3)


def corpus(found, size=30):
    return [Document(str(n), "died", None, (Trigger(0, 4, "died", "Die"),) * (n < found)) for n in range(size)]


def test_equal_systems_and_far_apart_systems():
    perfect, silent = score(corpus(30), corpus(30)), score(corpus(30), corpus(0))
    assert compare(perfect, perfect).p_value == 1
    assert compare(silent, perfect).p_value == 1 / 10_001
    assert compare(silent, perfect).difference == 100


def test_results_follow_the_seed_and_not_the_order_of_documents():
    a, b, b_reversed = (score(corpus(30)[::step], corpus(found)) for found, step in [(20, 1), (23, 1), (23, -1)])
    assert compare(a, b).p_value == compare(a, b_reversed).p_value != compare(a, b, seed=1).p_value
    assert b.to_dict()["interval"] == b_reversed.to_dict()["interval"]


@pytest.mark.parametrize(
    ("other", "rounds", "message"),
    [
        (score(corpus(31, 31), corpus(31, 31)), 10, '"30" is in only one'),
        (score(corpus(29), corpus(30)), 10, '"29" has different gold'),
        (score(corpus(30), corpus(30), "nugget"), 10, "metric:exact.*metric:nugget"),
        (score(corpus(30), corpus(30)), 0, "0 rounds"),
    ],
)
def test_what_cannot_be_compared_is_refused(other, rounds, message):
    with pytest.raises(PolyeventError, match=message):
        compare(score(corpus(30), corpus(30)), other, rounds)
