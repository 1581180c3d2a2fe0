import json
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from polyevent import Argument, Document, Trigger, corpora
from polyevent.scoring import score

TEXT = "Two men died in Lima after a blast."


def event(word, kind, *arguments, **attributes):
    def span(words):
        return TEXT.index(words), TEXT.index(words) + len(words), words

    listed = tuple(Argument(*span(words), role) for words, role in arguments)
    return Trigger(*span(word), kind, arguments=listed, attributes=attributes or None)


def documents(*triggers, copies=1):
    return [Document(str(number), TEXT, "en", triggers) for number in range(copies)]


DIED = event("died", "Die", ("Two men", "Victim"), ("Lima", "Place"), polarity="POS")
BLAST = event("blast", "Attack", ("Lima", "Place"), polarity="NEG")
FOUND = (
    event("died", "die", ("men", "Victim"), ("Two", "Victim"), ("Lima", "place"), Polarity="pos", tense="Past"),
    event("blast", "Injure", ("Lima", "Place"), polarity="NEG"),
)


def test_an_argument_or_attribute_counts_only_under_the_right_trigger():
    scores = score(documents(DIED, BLAST), documents(*FOUND))
    assert scores.counts("arguments") == (1, 4, 3)
    assert scores.counts("arguments_overlap") == (2, 4, 3)  # two predictions cannot share one gold argument
    assert scores.counts("attributes") == (1, 2, 2)  # the gold data says nothing of tense
    assert scores.tables == {
        "roles": {"Place": (1, 2, 2), "Victim": (0, 2, 1)},
        "attributes": {"polarity=NEG": (0, 1, 1), "polarity=POS": (1, 1, 1)},
    }


def test_gold_arguments_that_are_not_labelled_make_no_prediction_wrong():
    assert score(documents(replace(DIED, arguments=None), BLAST), documents(DIED, BLAST)).counts("arguments") == (
        1,
        1,
        1,
    )


def test_they_are_scored_only_if_both_sides_have_them():
    bare = documents(replace(DIED, arguments=None, attributes=None))
    assert list(score(documents(DIED), bare).views) == list(score(bare, documents(DIED)).views) == ["span", "type"]
    assert score(documents(DIED), documents(event("died", "Die"))).counts("arguments") == (0, 0, 2)


SPANS = st.sets(st.tuples(st.integers(0, 12), st.integers(1, 6)).map(lambda s: (s[0], sum(s))), min_size=1, max_size=6)


@given(SPANS, SPANS)
def test_overlap_finds_as_many_pairs_as_scipy(gold, predicted):
    def side(spans):
        return documents(replace(DIED, arguments=tuple(Argument(a, b, TEXT[a:b], "Victim") for a, b in spans)))

    shared = np.array([[a < d and c < b for c, d in predicted] for a, b in gold])
    best = shared[linear_sum_assignment(shared, maximize=True)].sum()
    assert score(side(gold), side(predicted)).counts("arguments_overlap").correct == best


def test_the_commands_report_them(cli, tmp_path):
    gold, found = tmp_path / "gold.jsonl", tmp_path / "found.parquet"
    corpora.write(documents(DIED, BLAST, copies=10), gold)
    corpora.write(documents(*FOUND, copies=10), found)
    table = " ".join(cli("score", gold, found)[1].split())
    assert "arguments, exact 25.00 33.33 28.57 10 40 30" in table and "Victim 0.00 0.00 0.00 0 20 10" in table
    views = json.loads(cli("compare", gold, found, gold, "--json")[1])["views"]
    assert views["attributes"]["difference"] == 50 and views["arguments_overlap"]["a"]["correct"] == 20
    assert views["arguments"]["p_value"] < 0.01  # exactly 2 / 2**10
    assert "arguments, exact 28.57 100.00 +71.43" in " ".join(cli("compare", gold, found, gold)[1].split())
