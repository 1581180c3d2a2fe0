import json

import pytest


@pytest.fixture(scope="module")
def workspace(toy):
    return toy().run().folder


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("data/raw/en", [], ["Life:Die", "She [died|Life:Die]."]),
        ("data/raw/es.vec", [], ["20 words of 12 dimensions"]),
        ("data/corpus", [], ["documents table", "triggers", '"types"']),
        ("data/parsed", [], ["tokens table", "deprel"]),
        ("data/vectors", ["--word", "murió"], ["1 rows for 'murió'"]),
        ("models/alignment", [], ["map table, 12 rows", "en-es.tsv"]),
        ("data/candidates", ["--word", "Died"], ["3 rows for 'Died'", "murió"]),
        ("data/translated", ["--sentence", "1"], ["source: ", "first candidates: "]),
        ("data/choices.parquet", [], ["choices table", "translation: "]),
        ("models/accurate", [], ['"method": "liu2019"']),
        ("models/accurate/detector.safetensors", [], ["classes.weight"]),
        ("reports", [], ['"f1"', '"skipped"']),
    ],
)
def test_every_artifact_shows(cli, workspace, path, options, expected):
    status, out, _ = cli("inspect", workspace / path, *options)
    assert status == 0
    assert [text for text in expected if text not in out] == []


def test_a_text_cannot_steer_the_terminal_and_overlapping_triggers_both_show(cli, tmp_path):
    triggers = [{"start": 0, "end": 4, "type": kind} for kind in ("Attack", "Die")]
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "\x1b[2J", "text": "Shot\x1b[2J", "triggers": triggers}))
    out = cli("inspect", tmp_path / "a.jsonl")[1]
    assert "\x1b" not in out
    assert "[Shot|Attack][+Shot|Die]" in out


@pytest.mark.parametrize("arguments", [["missing"], ["data/translated", "--sentence", "99999"]])
def test_what_is_not_there_is_an_error(cli, workspace, arguments):
    status, out, err = cli("inspect", workspace / arguments[0], *arguments[1:])
    assert (status, out) == (1, "")
    assert arguments[0] in err


def test_documents_with_no_events_are_counted_apart_from_the_unlabelled(cli, tmp_path):
    for name, text in {"a.txt": "Calm.", "a.ann": "", "b.txt": "Unread."}.items():
        (tmp_path / name).write_text(text)
    header, counts = cli("inspect", tmp_path)[1].splitlines()[1:3]
    assert (header.endswith("no events"), counts.split()) == (True, ["unstated", "2", "1", "0", "12", "1"])


def test_arguments_and_attributes_are_counted_and_shown(cli, tmp_path):
    more = {"arguments": [{"start": 0, "end": 6, "role": "Victim"}], "attributes": {"polarity": "NEG"}}
    triggers = [{"start": 7, "end": 11, "type": "Die", **more}]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Nobody died", "triggers": triggers}))
    out = cli("inspect", tmp_path / "a.jsonl")[1]
    assert "role arguments Victim 1 attribute triggers polarity=NEG 1" in " ".join(out.split())
    assert "Nobody [died|Die|polarity=NEG|Victim: Nobody]" in out
