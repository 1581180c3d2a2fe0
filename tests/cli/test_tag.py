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
        env={**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    assert done.returncode == 0, done.stderr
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
    before = {"in.jsonl": '[{"text": "Murió."},\n{"text": "cut sh', "out.jsonl": "earlier results"}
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


ODD_FEED = [
    {"id": "a", "text": "Ella cantó. José murió hoy.", "day": 1},
    {"id": "b", "text": None, "day": 2},
    {"id": "a", "text": "Ella murió.", "day": 3},
    {"id": "c", "text": "Le ministre a démissionné hier soir après les manifestations.", "day": 4},
]


def test_an_odd_record_does_not_stop_a_feed_or_vanish_from_its_table(cli, distilled, tmp_path):
    fast, feed, tagged = distilled.folder / "models" / "fast", tmp_path / "feed.jsonl", tmp_path / "tagged.jsonl"
    feed.write_text("".join(f"{json.dumps(record)}\n" for record in ODD_FEED), encoding="utf-8")
    status, _, err = cli("tag", "--model", fast, feed, "-o", tagged)
    assert (status, err.count("Odd records: 2 ")) == (0, 1)
    assert ["triggers" in json.loads(line) for line in tagged.read_bytes().splitlines()] == [True, False, True, False]

    status, _, err = cli("tag", "--model", fast, feed, "--to", "events", "-o", tmp_path / "direct.parquet")
    assert (status, "This model finds no arguments" in err) == (0, True)
    assert cli("convert", tagged, tmp_path / "later.parquet", "--to", "events")[0] == 0
    frames = [pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("direct", "later")]
    for frame in (*frames, polyevent.load(fast).events(pd.DataFrame(ODD_FEED))):
        assert frame[["document", "sentence", "day"]].fillna("").to_numpy().tolist() == [
            ["a", "José murió hoy.", 1],
            ["b", "", 2],
            ["a#2", "Ella murió.", 3],
            ["c", "", 4],
        ]
        assert frame["polyevent_untagged"].notna().tolist() == [False, True, False, True]


def test_the_events_of_a_column_are_named_by_its_index(distilled):
    model = polyevent.load(distilled.folder / "models" / "fast")
    assert model.events(pd.Series({7: "Ella cantó.", 9: "Ella murió."}), "es")["document"].tolist() == ["9"]
    assert model.events(["Ella cantó.", "Ella murió."], "es")["trigger"].tolist() == ["murió"]


def test_a_sharded_job_gives_its_table_as_the_refusal_says(cli, distilled, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / "in" / f"{name}.jsonl").write_text('{"id": 1, "text": "Ella murió."}\n', encoding="utf-8")
    job = ("tag", "--model", distilled.folder / "models" / "fast", "--sharded", tmp_path / "in", "-o", tmp_path / "out")
    assert "`polyevent convert FOLDER events.csv --to events`" in cli(*job, "--to", "events")[2]
    assert cli(*job)[0] == cli("convert", tmp_path / "out", tmp_path / "events.csv", "--to", "events")[0] == 0
    assert pd.read_csv(tmp_path / "events.csv")["trigger"].tolist() == ["murió", "murió"]
