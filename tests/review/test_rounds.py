"""From the command to an annotation tool's files, and back as a corpus."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from polyevent import corpora

TEXTS = ["🔥 Fire:\r\nthree perished there.", "The couple wed in June.", "Nothing happened today.", "An old king died."]


@pytest.fixture
def run(cli, model):
    corpora.write(model.tag(TEXTS, "en"), "pool.jsonl")
    return lambda *words: cli("review", "--model", "model", "pool.jsonl", *words)


def labels(path):
    return {d.text: d.triggers and tuple((t.text, t.type) for t in d.triggers) for d in corpora.read(path)}


def test_only_submitted_tasks_become_labels(run):
    assert run("-o", "a.json")[0] == 0
    assert labels("a.json") == dict.fromkeys(TEXTS)
    tasks = {task["data"]["text"]: task for task in json.loads(Path("a.json").read_bytes())}
    accepted, skipped, empty, drafted = map(tasks.get, TEXTS)
    for task, cancelled in ((accepted, False), (skipped, True), (empty, False)):
        task["annotations"] = [{"result": task["predictions"][0]["result"], "was_cancelled": cancelled}]
    drafted["drafts"] = drafted["predictions"]
    Path("export.json").write_text(json.dumps(list(tasks.values())))
    assert labels("export.json") == dict(zip(TEXTS, [(("perished", "Life:Die"),), None, (), None], strict=True))


def test_the_config_has_every_type_and_the_names_that_predictions_use(run, model):
    run("-o", "a.json")
    control, text = ElementTree.fromstring(Path("a.labelling.xml").read_text())
    result, *_ = (each for task in json.loads(Path("a.json").read_bytes()) for each in task["predictions"][0]["result"])
    assert [label.get("value") for label in control] == model.types
    assert (result["from_name"], result["to_name"], "$text") == (
        control.get("name"),
        text.get("name"),
        text.get("value"),
    )


@pytest.mark.parametrize("maker", ["review", "tag", "convert", "python"])
def test_a_brat_text_is_labelled_only_once_its_mark_is_deleted(maker, run, cli, model, caplog):
    if maker == "python":
        corpora.write(model.tag(TEXTS[2:] + TEXTS[:2], "en"), "out", "brat")
    elif maker == "convert":
        cli("convert", "pool.jsonl", "out", "--to", "brat")
    else:
        cli(maker, "--model", "model", "pool.jsonl", "-o", "out", "--to", "brat")
    assert labels("out") == dict.fromkeys(TEXTS)
    assert "delete its Not_checked mark" in caplog.text
    assert "[entities]\nNot_checked\n" in Path("out/annotation.conf").read_text()
    for path in Path("out").glob("*.ann"):
        if path.with_suffix(".txt").read_bytes().decode() in (TEXTS[0], TEXTS[2]):
            path.write_bytes(path.read_bytes().partition(b"\n")[2])
    assert labels("out") == dict(zip(TEXTS, [(("perished", "Life:Die"),), None, (), None], strict=True))


def test_tagging_that_finds_nothing_is_a_suggestion_too(cli, model):
    Path("a.txt").write_text(TEXTS[2])
    status, _, err = cli("tag", "--model", "model", "a.txt", "--lang", "en", "-o", "out", "--to", "brat")
    assert status == 0 and "other fields" not in err and labels("out") == {TEXTS[2]: None}


def test_unchecked_brat_can_be_scored_as_predictions_and_converted_on_request(run, cli):
    cli("tag", "--model", "model", "pool.jsonl", "-o", "out", "--to", "brat")
    assert json.loads(cli("score", "pool.jsonl", "out", "--lang", "en", "--json")[1])["f1"] == 100
    cli("convert", "out", "back.jsonl", "--suggestions")
    assert labels("back.jsonl") == labels("pool.jsonl")


def test_brat_has_a_folder_for_each_language_and_offers_every_type(run, model):
    corpora.write(model.tag(TEXTS, ["en", "en", "es", "es"]), "pool.jsonl")
    run("-o", "out", "--to", "brat")
    assert labels("out/es") == dict.fromkeys(TEXTS[2:])
    assert "Life_Die\nLife_Marry\nR_D__new_\n" in Path("out/es/annotation.conf").read_text()


@pytest.mark.parametrize(("words", "sample"), [(["a.json"], "a.sample.json"), (["a", "--to", "brat"], "a.sample")])
def test_a_sample_shows_no_suggestions_and_is_not_labelled(run, words, sample):
    assert run("-n", "0", "--sample", "4", "-o", *words)[0] == 0
    assert labels(sample) == dict.fromkeys(TEXTS)
    assert not any(b"Life" in path.read_bytes() for path in Path().glob("a*/*.ann"))
    assert not any(task["predictions"] for path in Path().glob("a*.json") for task in json.loads(path.read_bytes()))


def test_a_workspace_leaves_out_its_labels_and_earlier_batches(run, model):
    corpora.write(model.tag(TEXTS[0], "en"), "labels.jsonl")
    inputs = {"en": {"train": "labels.jsonl", "unlabelled": "pool.jsonl"}}
    params = {
        "source": "en",
        "targets": ["es"],
        "method": "encoder",
        "parser": "none",
        "seed": 1,
        "ingest": {"corpora": inputs},
    }
    Path("params.yaml").write_text(json.dumps(params))
    status, _, err = run("-n", "1", "-o", "rounds/1", "--to", "brat")
    assert status == 0, err
    run("-n", "1", "--sample", "1", "-o", "rounds/2.json")
    first = Path("rounds/2.json").read_bytes()
    assert run("-n", "1", "--sample", "1", "-o", "rounds/2.json")[0] == 0
    assert Path("rounds/2.json").read_bytes() == first
    chosen = [text for name in ("1", "2.json", "2.sample.json") for text in labels(f"rounds/{name}")]
    assert sorted(chosen) == sorted(TEXTS[1:])
    status, _, err = run("-o", "rounds/3.json")
    assert status == 1 and "in an earlier batch: 4" in err and not list(Path("rounds").glob("3*"))


def test_exclude(run):
    run("-n", "3", "-o", "a.json")
    run("-o", "b.json", "--exclude", "a.json")
    assert sorted([*labels("a.json"), *labels("b.json")]) == sorted(TEXTS)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.json -o a.json", "would write over an input"),
        ("--exclude a.sample.json --sample 1 -o a.json", "would write over an input"),
        ("-o b.csv", "need a .json file"),
        ("-o -", "several files"),
        ("-o .. --to brat", "several files"),
        ("-o a.json --to brat", "new or empty folder"),
        ("-o b.json --exclude missing.json", "missing.json"),
    ],
)
def test_a_refusal_changes_nothing(run, words, message):
    run("-n", "1", "--sample", "1", "-o", "a.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = run(*words.split())
    assert status == 1 and message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
