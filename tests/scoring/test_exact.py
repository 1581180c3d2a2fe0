import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities, precision_recall_fscore_support

from polyevent import Document, PolyeventError, Trigger
from polyevent.scoring import format_scores, score

TEXT = "They fired him, then fired shots."


def corpus(*triggers):
    return [Document("a", TEXT, "en", tuple(Trigger(start, end, TEXT[start:end], t) for start, end, t in triggers))]


def test_identification_ignores_the_type():
    gold = corpus((5, 10, "End-Position"), (21, 26, "Attack"))
    figures = score(gold, corpus((5, 10, "Attack"), (21, 26, "Attack"), (27, 32, "Attack"))).to_dict()
    assert [figures[key] for key in ("precision", "recall", "f1")] == pytest.approx([100 / 3, 50, 40])
    assert figures["identification"]["f1"] == 80
    assert {name: row["f1"] for name, row in figures["types"].items()} == {"Attack": 50, "End-Position": 0}


def test_repeats_count_once_under_any_spelling():
    gold = corpus((5, 10, "Life:Die"), (5, 10, "Life:Die"))
    scores = score(gold, corpus((5, 10, "LIFE.DIE"), (5, 10, "life_die")))
    assert scores.counts() == (1, 1, 1)
    assert list(scores.types) == ["Life:Die"]


def test_a_span_with_two_types_is_two_triggers_but_one_span():
    scores = score(corpus((5, 10, "股份股权转让"), (5, 10, "投资")), corpus((5, 10, "投资")))
    assert (scores.counts(), scores.counts("span")) == ((1, 1, 2), (1, 1, 1))


def test_a_discontinuous_trigger_is_not_its_bounds():
    gold = [Document("a", TEXT, "en", (Trigger(5, 26, "fired fired", "Attack", fragments=((5, 10), (21, 26))),))]
    assert (score(gold, gold).f1, score(gold, corpus((5, 26, "Attack"))).f1) == (100, 0)


def test_no_triggers_score_zero_in_valid_json_and_print():
    figures = json.loads(json.dumps(score(corpus(), corpus()).to_dict(), allow_nan=False))
    assert format_scores(figures).startswith("F1 0.00 (95% interval 0.00 to 0.00)")


def test_an_unknown_metric_is_refused():
    with pytest.raises(PolyeventError, match=r'"fuzzy".*exact or nugget'):
        score(corpus(), corpus(), "fuzzy")


TAG = st.sampled_from(["O", "O", "B-Die", "I-Die", "B-Merge-Org", "I-Merge-Org"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=12), min_size=1, max_size=6))
def test_agrees_with_seqeval(sentences):
    tags = [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]
    gold, predicted = (
        [
            Document(str(n), "x" * len(row), None, tuple(Trigger(a, b + 1, "", t) for t, a, b in get_entities(row)))
            for n, row in enumerate(side)
        ]
        for side in tags
    )
    scores = score(gold, reversed(predicted))
    micro = precision_recall_fscore_support(*tags, average="micro", zero_division=0)
    assert [scores.precision, scores.recall, scores.f1] == pytest.approx([100 * value for value in micro[:3]])
    _, _, f1, support = precision_recall_fscore_support(*tags, zero_division=0)
    assert [counts.f1 for counts in scores.types.values()] == pytest.approx(list(100 * f1))
    assert [counts.gold for counts in scores.types.values()] == list(support)
