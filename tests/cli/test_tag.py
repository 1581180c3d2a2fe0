import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import polyevent


def test_standard_input_is_one_document_even_under_the_c_locale(trained):
    done = subprocess.run(
        [sys.executable, "-m", "polyevent", "tag", "--model", trained.model],
        input="José murió.\r\n".encode(),
        capture_output=True,
        check=True,
        env={**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    record = json.loads(done.stdout)
    assert (record["text"], record["lang"]) == ("José murió.\r\n", "es")
    assert [(t["start"], t["end"], t["text"]) for t in record["triggers"]] == [(5, 10, "murió")]


def test_tag_gives_exactly_what_the_score_stage_measured(cli, trained, tmp_path):
    gold = trained.raw("es.dev.jsonl")
    assert cli("tag", "--model", trained.model, gold, "-o", tmp_path / "out.parquet")[0] == 0
    predictions = [tmp_path / "out.parquet", trained.folder / "data/predictions/accurate/es.parquet"]
    first, second = (pd.read_parquet(path)["triggers"].map(list).tolist() for path in predictions)
    assert first == second
    figures = json.loads(cli("score", gold, predictions[0], "--json")[1])
    assert figures["f1"] == trained.report("scores")["accurate"]["es"]["f1"]


def test_a_table_in_mixed_languages_keeps_its_other_columns(cli, trained, tmp_path):
    (tmp_path / "a.csv").write_text("key;body;tongue;desk\n1;He died.;en;A\n2;Ella murió.;es;B\n", encoding="utf-8")
    columns = ["--text-column", "body", "--id-column", "key", "--lang-column", "tongue"]
    records = map(json.loads, cli("tag", "--model", trained.model, tmp_path / "a.csv", *columns)[1].splitlines())
    assert [(r["id"], r["desk"], r["triggers"][0]["text"]) for r in records] == [
        ("1", "A", "died"),
        ("2", "B", "murió"),
    ]


@pytest.mark.parametrize("output", ["in.jsonl", "out.jsonl"])
def test_a_failure_loses_nothing(cli, trained, tmp_path, output):
    before = {"in.jsonl": '{"text": "Murió."}\n{"text": 7}\n', "out.jsonl": "earlier results"}
    for name, text in before.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    status, _, err = cli("tag", "--model", trained.model, tmp_path / "in.jsonl", "-o", tmp_path / output)
    assert (status, err.count("polyevent: error")) == (1, 1)
    assert {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == before


def test_the_output_names_its_model_and_keeps_a_users_own_field(cli, distilled, tmp_path):
    fast, first = distilled.folder / "models" / "fast", tmp_path / "first.jsonl"
    (tmp_path / "in.jsonl").write_text('{"text": "Murió.", "model": "Seat 600"}\n', encoding="utf-8")
    assert cli("tag", "--model", fast, tmp_path / "in.jsonl", "-o", first)[0] == 0
    assert json.loads(first.read_bytes())["polyevent_model"] == polyevent.load(fast).name
    again = json.loads(cli("tag", "--model", distilled.model, first)[1])
    assert list(again) == ["id", "lang", "text", "triggers", "model", "polyevent_model"]
    assert (again["model"], again["polyevent_model"][:9]) == ("Seat 600", "accurate@")
    (tmp_path / "in.txt").write_text("Murió.", encoding="utf-8")
    assert cli("tag", "--model", fast, tmp_path / "in.txt", "--to", "conll")[::2] == (
        0,
        "standard output: conll could not hold scores: 1.\n",
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--sharded a b -o c", "takes one file"),
        ("--sharded a", "takes one file"),
        ("--sharded a -o c --to csv", "writes Parquet"),
        ("--sharded a -o c --scheduler nowhere", "write a Dask scheduler's address"),
        ("--sharded a -o c --shard-bytes 0", "Give 1 or more"),
        ("a --scheduler 127.0.0.1:1", "Add --sharded"),
    ],
)
def test_options_that_do_not_go_together_are_refused(cli, words, message):
    status, _, err = cli("tag", "--model", "absent", *words.split())
    assert (status, message in err) == (1, True)
