"""The table, from predictions whose scores can be worked out by hand."""

import os

import pytest

from polyevent import Document, Trigger
from polyevent.corpora.formats.tabular.parquet import write_documents
from polyevent.experiments import results
from polyevent.experiments.cases import sample_cases
from polyevent.experiments.declaration import Declaration
from polyevent.experiments.markdown import describe
from polyevent.experiments.results import Result
from polyevent.experiments.rows import Outcome, tabulate
from polyevent.experiments.variants import Variant
from polyevent.io.files import write_json

DIED, FIRED = Trigger(3, 7, "died", "Die"), Trigger(12, 17, "fired", "Attack")
DECLARATION = Declaration.model_validate({"variants": {"a": {}}, "types": True})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def result(name, ids, found, note=None):
    made = Result(name)
    for file, triggers in ((results.GOLD, [(DIED,)] * len(ids)), (results.PREDICTED, found)):
        documents = [
            Document(id_, "He died and fired.", "en", listed) for id_, listed in zip(ids, triggers, strict=True)
        ]
        write_documents(documents, made.folder / file)
    about = {"note": note, "languages": {"en": {"note": None, "training": {"Die": 7}}}}
    write_json(about, made.folder / results.ABOUT)
    return made


def outcome(name, baseline, *seeds, note=None):
    """Each seed's predictions for four documents, in two folds."""
    by_seed = {
        seed: [result(f"{name}{seed}-1", "a", found[:1], note), result(f"{name}{seed}-2", "bcd", found[1:], note)]
        for seed, found in enumerate(seeds)
    }
    return Outcome(Variant(name, name, None, None, None, {}, {}, baseline, None, None), by_seed)


def rows(*outcomes):
    by_name = {outcome.variant.name: outcome for outcome in outcomes}
    table = tabulate("mine", DECLARATION, "2 folds", by_name).to_pylist()
    return {(row["variant"], row["measure"], row["type"]): row for row in table}


def test_folds_are_pooled_and_seeds_averaged():
    found = rows(outcome("a", None, [(DIED,)] * 4, [(DIED,), (FIRED,), (), ()], note="from the card"))
    row = found["a", "F1", None]
    assert row["values"] == pytest.approx([100, 100 / 3])  # the second: 1 right of 2 found and 4 wanted
    assert (row["mean"], row["spread"]) == pytest.approx((200 / 3, 200 / 3 / 2**0.5))
    assert (row["gold_count"], row["note"], row["gain"]) == (4, "from the card", None)
    assert (found["a", "precision", None]["mean"], found["a", "recall", None]["mean"]) == (75, 62.5)
    assert (found["a", "F1", "Die"]["values"], found["a", "F1", "Die"]["training_count"]) == ([100, 40], 7)


@pytest.mark.parametrize("seeds", [1, 3])
def test_repeating_a_run_adds_no_evidence(seeds):
    found = rows(outcome("a", None, *[[()] * 4] * seeds), outcome("b", "a", *[[(DIED,)] * 4] * seeds))
    row = found["b", "F1", None]
    assert (row["baseline"], row["gain"]) == ("a", 100)
    assert row["p"] == pytest.approx(2 / 2**4, abs=0.01)  # all four documents swapped, or none


def test_cases_are_those_that_one_gets_right_and_the_other_wrong():
    first = outcome("a", None, [(DIED,), (DIED,), (FIRED,), (FIRED,)])
    second = outcome("b", "a", [(DIED,), (), (), (FIRED,)])
    cases = sample_cases("mine", first, second, 5).to_pylist()
    assert [(c["right"], c["doc_id"], c["error"], c["before"], c["trigger"]) for c in cases] == [
        ("a", "b", "missed", "He ", "died"),
        ("b", "c", "spurious", "He died and ", "fired"),
    ]


def test_a_sample_of_cases_repeats():
    pair = outcome("a", None, [(DIED,)] * 4), outcome("b", "a", [()] * 4)
    cases = sample_cases("mine", *pair, 2)
    assert (cases["among"].to_pylist(), cases) == ([4, 4], sample_cases("mine", *pair, 2))


def test_a_name_stays_text_in_the_printed_table():
    text = describe(list(rows(outcome("<b>|\x1b", None, [(DIED,)] * 4)).values()))
    assert "| \\<b>\\|  | 100.0 |" in text


def test_the_results_used_longest_ago_go_first(monkeypatch):
    made = [result(name, "a", [()]) for name in "wxyz"]
    for age, kept in enumerate(made):
        os.utime(kept.folder, (0, 100 - age))
    monkeypatch.setattr(results, "MAX_BYTES", 2.5 * sum(path.stat().st_size for path in made[0].folder.iterdir()))
    results.prune({made[3].folder})
    assert [kept.folder.exists() for kept in made] == [True, True, False, True]
