import json
from pathlib import Path

import pytest

TEXT = "They fired shots at the U.S."
FIRED, FIRED_SHOTS, US = (5, 10, "Conflict:Attack"), (5, 16, "Conflict:Attack"), (24, 28, "Life:Be-Born")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tokens = [(0, 3), (5, 9), (11, 15), (17, 18), (20, 22), (24, 27), (27, 27)]
    Path("tables").mkdir()
    Path("tables/a.tab").write_text("".join(f"t{n}\tx\t{first}\t{last}\n" for n, (first, last) in enumerate(tokens)))


def jsonl(name, *triggers, ids="a", text=TEXT):
    rows = [{"start": start, "end": end, "type": type_} for start, end, type_ in triggers]
    Path(name).write_text("".join(json.dumps({"id": id_, "text": text, "triggers": rows}) + "\n" for id_ in ids))
    return name


def tbf(name, span, words="fired"):
    Path(name).write_text(f"#BeginOfDocument a\nrun\ta\tE1\t{span}\t{words}\tconflict_attack\tOther\n#EndOfDocument\n")
    return name


@pytest.fixture
def figures(cli):
    def run(*words):
        status, out, err = cli(*words, "--json")
        assert status == 0, err
        return json.loads(out)

    return run


def test_prints_a_table_or_json(cli, figures):
    files = jsonl("gold.jsonl", FIRED, US), jsonl("system.jsonl", FIRED)
    status, out, err = cli("score", *files)
    assert (status, err) == (0, "")
    assert ["Conflict:Attack", "100.00", "100.00", "100.00", "1", "1", "1"] in map(str.split, out.splitlines())
    result = figures("score", *files)
    assert [result[key] for key in ("precision", "recall", "f1")] == pytest.approx([100, 50, 200 / 3])
    assert out.endswith(result["signature"] + "\n")


@pytest.mark.parametrize(
    ("gold", "predicted", "options", "f1", "unit"),
    [
        ("5,16", "5,10", [], 62.5, "characters"),
        (FIRED_SHOTS, "5,10", [], 62.5, "characters"),
        ("t1,t2", "t1", [], 200 / 3, "tokens"),
        ("t1,t2", FIRED, ["--tokens", "tables"], 200 / 3, "tokens"),
        (FIRED_SHOTS, FIRED, ["--tokens", "tables"], 200 / 3, "tokens"),
        ("t5", "t5,t6", ["--tokens", "tables"], 200 / 3, "tokens"),  # t6 lies inside t5
    ],
)
def test_nuggets_in_any_format_and_unit(figures, gold, predicted, options, f1, unit):
    files = [
        tbf(f"{name}.tbf", side) if isinstance(side, str) else jsonl(f"{name}.jsonl", side)
        for name, side in (("gold", gold), ("system", predicted))
    ]
    result = figures("score", *files, "--metric", "nugget", *options)
    assert result["f1"] == pytest.approx(f1)
    assert f"unit:{unit}" in result["signature"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda: (tbf("g.tbf", "t1"), tbf("p.tbf", "1,2")), "token tables with --tokens"),
        (lambda: (jsonl("g.jsonl", FIRED), tbf("p.tbf", "t1")), "token tables with --tokens"),
        (lambda: (jsonl("g.jsonl", FIRED), tbf("p.tbf", "6,11")), "counted from 1"),
        (lambda: (jsonl("g.jsonl", FIRED, ids="b"), "g.jsonl", "--tokens", "tables"), "Add b.tab"),
        (lambda: (jsonl("g.jsonl", ids="ab"), jsonl("p.jsonl")), "p.jsonl against g.jsonl: gold documents with no"),
        (lambda: (jsonl("g.jsonl"), jsonl("p.jsonl", text=TEXT.lower())), "from offset 0"),
        (lambda: (jsonl("g.jsonl"), "g.jsonl", "--types", "kbp"), "--types kbp: no such schema"),
        (lambda: (jsonl("g.jsonl", US), "g.jsonl", "--types", "kbp18"), 'no gold type, such as "Life:Be-Born"'),
    ],
)
def test_what_cannot_be_scored_is_one_error(cli, arguments, message):
    status, out, err = cli("score", *arguments())
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_texts_check_a_tbf_file(cli, figures):
    Path("tables/a.txt").write_text(TEXT)
    assert figures("score", tbf("g.tbf", "5,10"), "g.tbf", "--texts", "tables")["f1"] == 100
    assert 'the text there is "They"' in cli("score", "g.tbf", tbf("p.tbf", "0,4"), "--texts", "tables")[2]


def test_allow_missing(figures):
    files = jsonl("gold.jsonl", FIRED, ids="ab"), jsonl("system.jsonl", FIRED)
    assert figures("score", *files, "--allow-missing")["recall"] == 50


def test_only_the_chosen_types_are_scored(figures):
    Path("types.txt").write_text("conflict attack\n")
    files = jsonl("gold.jsonl", FIRED, US), jsonl("system.jsonl", FIRED)
    results = [figures("score", *files, "--types", types) for types in ("types.txt", "kbp18")]
    assert [result["f1"] for result in results] == [100, 100]
    assert results[0]["signature"] != results[1]["signature"]


def test_types_that_never_match_are_pointed_out(cli):
    _, _, err = cli("score", jsonl("gold.jsonl", FIRED), jsonl("system.jsonl", (5, 10, "Attack")))
    assert 'no predicted type, such as "Attack", is a gold type' in err


def test_the_gold_files_options_need_not_apply_to_predictions(figures):
    jsonl("gold.json", (3, 7, "Die"), text="🔥 died")
    for name, options in (("system.jsonl", []), ("system.json", ["--predicted-from", "jsonl"])):
        assert (
            figures("score", "gold.json", jsonl(name, (2, 6, "Die"), text="🔥 died"), "--utf16", *options)["f1"] == 100
        )


def test_compare(cli, figures):
    ids = "abcdefgh"
    files = jsonl("gold.jsonl", FIRED, ids=ids), jsonl("a.jsonl", FIRED_SHOTS, ids=ids), "gold.jsonl"
    result = figures("compare", *files)
    assert (result["a"]["f1"], result["b"]["f1"], result["significant"]) == (0, 100, True)
    assert result["p_value"] == pytest.approx(2 / 2**8, abs=0.003)
    assert "B - A = +37.50 F1" in cli("compare", *files, "--metric", "nugget")[1]
