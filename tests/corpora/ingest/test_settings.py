from pathlib import Path

import pytest

from polyevent import PolyeventError
from polyevent.corpora.ingest.settings import local_inputs
from polyevent.params import Params


def inputs(ingest, targets=("es",)):
    params = Params(source="en", targets=list(targets), method="encoder", parser="none", seed=0, ingest=ingest)
    return {path.as_posix() for path in local_inputs(params)}


def test_local_inputs_are_the_users_files_for_the_languages_in_use(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("POLYEVENT_MIRROR", raising=False)
    Path("en.zip").touch()
    english = {
        "all": ["en.zip/labels", "minion/en/dev.json"],
        "split": {"dev": "dev.txt", "train": "rest"},
        "test": {"path": "gold.tbf", "options": {"texts": "sources"}},
    }
    ingest = {"schema": "types.txt", "benchmark": "minion", "corpora": {"EN": english, "zh": {"dev": "zh.jsonl"}}}
    assert inputs(ingest) == {"types.txt", "en.zip", "dev.txt", "gold.tbf", "sources"}


def test_local_inputs_include_a_mirrors_files(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path))
    names = ["minion/en/dev.json", "minion/en/test.json", "bkee/data.tar.gz"]
    assert inputs({"benchmark": "minion"}, ["vi"]) == {(tmp_path / name).as_posix() for name in names}


@pytest.mark.parametrize(
    ("english", "problem"),
    [
        ({"unlabeled": "a"}, "Did you mean unlabelled"),
        ({"dev": "a"}, "the source, en, has no labels"),
        ({"all": "a"}, "`all` and `split` go together"),
        ({"all": "a", "split": {"train": 0.8, "dev": 0.1}}, "add up to 1"),
        ({"all": "a", "split": {"train": 1.5, "dev": -0.5}}, "positive"),
        ({"all": "a", "split": {"train": 1, "dev": "ids.txt"}}, "one of the three"),
        ({"all": "a", "split": {"train": "rest", "dev": "rest", "test": "a"}}, "only one role"),
        ({"all": "a", "split": {"folds": 5, "fold": 6}}, "from 1 to folds"),
        ({"train": {"path": "a", "options": {"colour": 1}}}, r"train\.0\.options\.colour"),
    ],
)
def test_bad_corpus_settings(english, problem):
    with pytest.raises(PolyeventError, match=f"params.yaml: .*{problem}"):
        inputs({"corpora": {"en": english}})


@pytest.mark.parametrize(
    ("key", "value"),
    [("target_labels", -1), ("target_labels", 0.5), ("target_labels", True), ("heldout", 0), ("schema", [])],
)
def test_bad_values(key, value):
    with pytest.raises(PolyeventError, match=f"params.yaml: ingest.{key} is "):
        inputs({key: value, "benchmark": "minion"})
