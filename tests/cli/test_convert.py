import json

import pytest

LINE = {
    "id": "a",
    "lang": "es",
    "text": "Murió ayer.",
    "triggers": [{"start": 0, "end": 5, "text": "Murió", "type": "T"}],
}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("key;body;start;end;type\na;Murió ayer.;0;5;T\n", encoding="utf-8")
    return [path, "--text-column", "body", "--id-column", "key", "--lang", "es"]


def test_results_go_to_standard_output_and_counts_to_standard_error(cli, table):
    status, out, err = cli("convert", *table, "-")
    assert (status, json.loads(out)) == (0, LINE)
    assert "documents: 1; triggers: 1." in err


@pytest.mark.parametrize("name", ["a.parquet", "a.tsv", "a.conll", "a.jsonl.gz"])
def test_the_name_chooses_the_format(name, cli, table, tmp_path):
    assert cli("convert", *table, tmp_path / name)[0] == 0
    assert json.loads(cli("convert", tmp_path / name, "-")[1]) == LINE


def test_what_a_format_cannot_hold_is_said(cli, table, tmp_path):
    status, _, err = cli("convert", *table, tmp_path / "out", "--to", "BRAT")
    assert status == 0 and "brat could not hold languages: 1." in err


def test_bad_input_keeps_the_old_output(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps(LINE | {"text": "Ayer murió."}))
    (tmp_path / "out.jsonl").write_text("old")
    status, out, err = cli("convert", tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert (status, out, err.count("\n")) == (1, "", 1) and 'in.jsonl:1: trigger "Murió" is at 0-5' in err
    assert (tmp_path / "out.jsonl").read_text() == "old"
