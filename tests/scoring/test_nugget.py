from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, Trigger, corpora
from polyevent.corpora.formats.token_tables import read_token_tables
from polyevent.scoring import score
from polyevent.scoring.counts import Counts

VIEWS = ("span", "type", "realis", "type+realis")
RATES = ("precision", "recall", "f1")


def official_rows(path):
    """The three tables of a `.scores` file: each row's name and figures, with 0 for nan."""
    tables = []
    for block in path.read_text().strip().split("\n\n="):
        rows = [line.replace("nan", "0").replace("\t|", "").split("\t") for line in block.splitlines()]
        tables.append({r[0].strip(): list(map(float, r[1:])) for r in rows if r[1:] and r[1][0].isdigit()})
    return tables


@pytest.mark.parametrize("with_tables", [False, True])
@pytest.mark.parametrize(
    ("system", "expected"), [("A", "prefect"), ("B", "miss_one_file"), ("C", "system_C"), ("D", "empty")]
)
def test_gives_every_figure_of_the_official_scorer(public_data, system, expected, with_tables):
    folder = public_data / "formats/tbf/token_based"
    options = corpora.ReadOptions(standoff=True, tokens=folder / "tkn" if with_tables else None)
    scores = score(
        corpora.read(folder / "gold.tbf", options=options),
        corpora.read(folder / f"sample_system_{system}.tbf", options=options),
        "nugget",
        allow_missing=system in "BD",
        tokens=read_token_tables(folder / "tkn") if with_tables else None,
    )
    documents, types, final = official_rows(folder / f"score_{expected}.scores")
    figures = scores.to_dict()
    assert (len(documents), len(types)) == (2, 3)
    for row, (_, id_) in enumerate(scores.documents):
        ours = [getattr(Counts(*scores.views[view][row]), rate) for view in VIEWS for rate in RATES]
        assert ours == pytest.approx(documents[id_], abs=0.005)
    for name, expected_row in types.items():
        ours = figures["types_with_realis"][name]
        assert [*(ours[rate] / 100 for rate in RATES), ours["gold"], ours["predicted"]] == expected_row
    for ours, expected_row in zip(figures["views"].values(), final.values(), strict=True):
        assert [part[rate] for part in (ours, ours["macro"]) for rate in RATES] == pytest.approx(
            expected_row, abs=0.005
        )


def trigger(spans, type_="Die", realis="Actual"):
    return Trigger(spans[0][0], spans[-1][1], "", type_, None, tuple(spans) if len(spans) > 1 else (), realis)


def corpus(*documents):
    return [Document(str(n), "", None, tuple(triggers)) for n, triggers in enumerate(documents)]


def test_a_discontinuous_span_earns_the_dice_of_its_characters():
    scores = score(corpus([trigger([(4, 8), (13, 16)])]), corpus([trigger([(4, 16)])]), "nugget")
    assert scores.f1 == pytest.approx(100 * 2 * 7 / (7 + 12))


def test_each_view_is_matched_on_its_own():
    predicted = [trigger([(0, 4)], "Attack"), trigger([(0, 12)], "die", "Other")]
    scores = score(corpus([trigger([(0, 4)])]), corpus(predicted), "nugget")
    assert [scores.counts(view).correct for view in VIEWS] == [1, 0.5, 1, 0]


def test_a_repeated_prediction_is_one_true_positive():
    assert score(corpus([trigger([(0, 4)])]), corpus([trigger([(0, 4)])] * 2), "nugget").counts() == (1, 2, 1)


def test_the_official_scorers_leniencies_are_followed_and_reported(caplog):
    scores = score(corpus([trigger([(0, 4)], realis=None)], []), corpus(*[[trigger([(0, 4)])]] * 2), "nugget")
    assert scores.counts("type+realis") == (1, 1, 1)
    assert scores.types["Die"] == (1, 2, 1)
    assert "no gold trigger: 1" in caplog.text
    assert "no realis: 1" in caplog.text


SPANS = st.lists(st.tuples(st.integers(0, 12), st.integers(1, 5)).map(lambda s: (s[0], sum(s))), min_size=1, max_size=2)
TRIGGERS = st.lists(st.builds(trigger, SPANS.map(sorted), st.sampled_from("AB"), st.sampled_from("XY")), max_size=6)


@given(TRIGGERS, TRIGGERS)
def test_agrees_with_greedy_matching_of_character_sets(gold, predicted):
    def dice(*triggers):
        a, b = ({n for span in t.spans for n in range(*span)} for t in triggers)
        return 2 * len(a & b) / (len(a) + len(b))

    scores = score(corpus(gold), corpus(predicted), "nugget")
    for view, attributes in zip(VIEWS, [(), ("type",), ("realis",), ("type", "realis")], strict=True):
        left = [
            (dice(found, wanted), p, g)
            for (p, found), (g, wanted) in product(enumerate(predicted), enumerate(gold))
            if all(getattr(found, name) == getattr(wanted, name) for name in attributes)
        ]
        correct = 0
        while left:
            best, p, g = max(left, key=lambda pair: pair[0])
            correct += best
            left = [pair for pair in left if pair[1] != p and pair[2] != g]
        assert scores.counts(view).correct == pytest.approx(correct)
