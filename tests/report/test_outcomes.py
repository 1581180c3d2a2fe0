from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, Trigger
from polyevent.corpora.set_aside import with_set_aside
from polyevent.report.error_analysis import analyse_errors
from polyevent.scoring import score

TEXT = "He stepped down, and it took a long time to take place."


def document(*triggers, id_="a"):
    return Document(id_, TEXT, "en", tuple(Trigger(a, b, TEXT[a:b], kind) for a, b, kind in triggers))


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([(3, 15, "End")], [(3, 15, "End"), (3, 15, "end")], []),
        ([(3, 15, "End")], [(3, 15, "Move")], ["wrong type"]),
        ([(3, 15, "End")], [(3, 10, "End")], ["wrong span"]),
        ([(3, 15, "End")], [(11, 15, "Move")], ["wrong span and type"]),
        ([(3, 10, "End")], [(10, 15, "End")], ["missed", "spurious"]),
        ([(3, 15, "End")], [(3, 10, "Move"), (11, 15, "End")], ["spurious", "wrong span"]),
        ([(3, 15, "End"), (3, 15, "Move")], [(3, 15, "Move")], ["missed"]),
    ],
)
def test_kinds(gold, predicted, kinds):
    assert [error.kind for error in analyse_errors([document(*gold)], [document(*predicted)]).errors] == kinds


def test_the_gap_in_a_discontinuous_trigger_is_not_part_of_it():
    gold = Document("a", TEXT, "en", (Trigger(24, 54, "took place", "X", fragments=((24, 28), (49, 54))),))
    assert [error.kind for error in analyse_errors([gold], [document((31, 35, "X"))]).errors] == ["missed", "spurious"]


def test_a_gold_trigger_outside_its_text_is_missed_and_flagged():
    gold = with_set_aside(document(), [Trigger(900, 904, "died", "Die")])
    (error,) = analyse_errors([gold], [document()]).errors
    assert (error.kind, error.words, error.misplaced) == ("missed", "died", True)
    assert "Die" in error.html


TRIGGERS = st.lists(
    st.builds(lambda a, n, kind: (a, a + n, kind), st.integers(0, 8), st.integers(1, 4), st.sampled_from("aAbc")),
    max_size=6,
)


@given(st.lists(st.tuples(TRIGGERS, TRIGGERS), min_size=1, max_size=3))
def test_types_confusions_and_errors_add_up_to_the_scorers_counts(sides):
    gold, predicted = ([document(*pair[side], id_=str(n)) for n, pair in enumerate(sides)] for side in (0, 1))
    expected, found = score(gold, predicted).types, analyse_errors(gold, predicted)
    assert list(found.types) == list(expected)
    missed, spurious = Counter(e.gold for e in found.errors), Counter(e.predicted for e in found.errors)
    for name, counts in expected.items():
        assert counts.to_dict().items() <= found.types[name].items()
        assert found.confusions[name, name] == counts.correct
        assert sum(n for (row, _), n in found.confusions.items() if row == name) == counts.gold
        assert sum(n for (_, column), n in found.confusions.items() if column == name) == counts.predicted
        assert (missed[name], spurious[name]) == (counts.gold - counts.correct, counts.predicted - counts.correct)


def test_a_types_interval_is_that_of_scoring_it_alone():
    random = np.random.default_rng(0)
    gold, predicted = (
        [document(*((n, n + 1, kind) for n in range(3) if (kind := random.choice(["a", "b", ""]))), id_=str(d))
         for d in range(40)]
        for _ in "gp"
    )  # fmt: skip
    alone = score(gold, predicted, types=["b"]).to_dict()["interval"]
    assert analyse_errors(gold, predicted).types["b"]["interval"] == {"low": alone["low"], "high": alone["high"]}
    assert alone["low"] < alone["high"]
