"""What the first stage watches and refuses, and the same checks around each other stage."""

import json
import subprocess
from pathlib import Path

import pytest

from polyevent.runner.processes import environment
from polyevent.stages import ingest
from polyevent.stages.harness import file_hashes

RECORD = '{"id": "new", "text": "Calm.", "triggers": []}\n'


@pytest.fixture
def enter(toy, monkeypatch):
    def make(*settings):
        monkeypatch.chdir(toy(*settings).folder)

    return make


@pytest.fixture
def changed_by(cli):
    """The stages whose fingerprints an action changes."""

    def fingerprints():
        status, _, error = cli("stage", "fingerprint")
        assert status == 0, error
        return {path.stem: path.read_text() for path in Path(".polyevent/fingerprints").iterdir()}

    def compare(action):
        before = fingerprints()
        action()
        return {stage for stage, text in fingerprints().items() if text != before[stage]}

    return compare


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding="utf-8")


def test_a_linked_subfolder_is_watched_and_a_loop_of_links_ends(enter, changed_by, tmp_path):
    enter()
    Path("data/raw/en/more").symlink_to(tmp_path)
    (tmp_path / "back").symlink_to(Path("data/raw/en").resolve())
    assert changed_by(lambda: (tmp_path / "b.jsonl").write_text(RECORD)) == {"ingest"}
    assert changed_by(lambda: edit(tmp_path / "b.jsonl", "Calm", "Cold")) == {"ingest"}
    assert changed_by((tmp_path / "b.jsonl").touch) == set()


def test_a_file_added_to_skipgrams_text_is_noticed(enter, changed_by, tmp_path):
    enter(f"embed.vectors={{default: {{from: skipgram, text: {tmp_path}}}}}")
    assert changed_by(lambda: (tmp_path / "more.txt").write_text("More text.")) == {"embed"}


def test_any_number_of_folders_is_watched_without_links(enter, changed_by):
    enter(f"ingest.corpora.en.train={[f'data/raw/{number}' for number in range(30)]}")
    for number in range(30):
        Path(f"data/raw/{number}").mkdir()
    assert changed_by(lambda: Path("data/raw/29/a.jsonl").write_text(RECORD)) == {"ingest"}
    assert not any(path.is_symlink() for path in Path().rglob("*"))


def test_an_unchanged_file_is_not_read_again(enter, cli, monkeypatch):
    enter()
    monkeypatch.setattr(file_hashes, "SETTLED_SECONDS", -1)
    cli("stage", "fingerprint")
    read, sha256_of = [], file_hashes.sha256_of
    monkeypatch.setattr(file_hashes, "sha256_of", lambda path: read.append(path.name) or sha256_of(path))
    edit("data/raw/es.vec", "murió", "muerto")
    cli("stage", "fingerprint")
    assert read == ["es.vec"]


def test_wei2017s_threshold_is_no_input_of_its_training(cli, changed_by, tmp_path, monkeypatch):
    settings = ["method=wei2017", "parser=none", "ingest.corpora.en.all=data/sample/en.train.jsonl"]
    settings += ["lexicon={resources: [], languages: []}", "maxent={groups: [base], threshold: 0.21, variance: 1.5}"]
    assert cli("init", tmp_path, *(f"--set={setting}" for setting in settings))[0] == 0
    monkeypatch.chdir(tmp_path)
    assert changed_by(lambda: edit("params.yaml", "0.21", "0.4")) == {"package"}
    assert changed_by(lambda: edit("params.yaml", "1.5", "2.5")) == {"train", "package"}


def test_a_renamed_input_is_named(enter):
    enter()
    repro = {"args": ["dvc", "repro", "fingerprint"], "env": environment(), "capture_output": True, "text": True}
    subprocess.run(**repro, check=True)
    Path("data/raw/es.vec").rename("data/raw/spanish.vec")
    error = subprocess.run(**repro).stderr
    assert "data/raw/es.vec: not found, though params.yaml names it" in error
    assert "unexpected" not in error


@pytest.mark.parametrize("stage", ["fingerprint", "ingest"])
@pytest.mark.parametrize("name", ["data/corpus/mine.jsonl", "data/corpus/train.parquet", "data/choices.parquet"])
def test_an_input_among_the_outputs_is_refused(enter, cli, stage, name):
    enter("ingest.corpora.en.train=data/raw/linked.jsonl")
    Path("data/corpus").mkdir()
    Path(name).write_text(RECORD)
    Path("data/raw/linked.jsonl").symlink_to(Path(name).resolve())
    assert "params.yaml names it as an input, but stage" in cli("stage", stage)[2]
    assert Path(name).read_text() == RECORD


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: edit("data/raw/en/a.jsonl", "Life:Die", "Life:Injure"), "a.jsonl changed while stage ingest ran"),
        (lambda: Path("data/raw/en/b.jsonl").write_text(RECORD), "b.jsonl changed while stage ingest ran"),
        (lambda: edit("params.yaml", "heldout: 0.1", "heldout: 0.2"), "params.yaml changed while stage ingest ran"),
        (lambda: Path("data/corpus/mine.txt").touch(), "mine.txt: no stage wrote this"),
        (lambda: edit("params.yaml", "seed: 13", "seed: 14"), None),
    ],
)
def test_a_stage_fails_if_what_it_reads_or_replaces_changes_while_it_runs(enter, cli, monkeypatch, action, message):
    enter()
    Path("data/corpus").mkdir()
    write_json = ingest.write_json
    actions = [action]

    def write_after_action(*arguments):
        while actions:
            actions.pop()()
        write_json(*arguments)

    monkeypatch.setattr(ingest, "write_json", write_after_action)
    status, _, error = cli("stage", "ingest")
    assert (status, message in error) == (1, True) if message else status == 0


def test_an_upgrade_tells_the_old_outputs_from_the_users_files(enter, cli):
    enter()
    current = Path("dvc.yaml").read_text()
    old = {
        "link": {"cmd": "polyevent stage link"},
        "ingest": {"cmd": "polyevent stage ingest", "outs": ["data/corpus"]},
    }
    Path("dvc.yaml").write_text(json.dumps({"stages": old}))
    Path("data/corpus").mkdir()
    Path("data/corpus/train.parquet").write_text("made by 0.3.0")
    subprocess.run(["dvc", "commit", "--force", "ingest"], env=environment(), check=True)
    Path("data/corpus/mine.jsonl").write_text(RECORD)
    assert "Run `polyevent init --upgrade`" in cli("stage", "link")[2]

    assert "Copy your edits from dvc.yaml.old1" in cli("init", "--upgrade")[2]
    assert (Path("dvc.yaml").read_text(), json.loads(Path("dvc.yaml.old1").read_text())["stages"]) == (current, old)
    assert "data/corpus/mine.jsonl: no stage wrote this" in cli("stage", "ingest")[2]
    Path("data/corpus/mine.jsonl").rename("data/raw/mine.jsonl")
    assert cli("stage", "ingest")[0] == 0


def test_init_says_at_once_that_an_input_lies_among_the_outputs(cli, tmp_path):
    error = cli("init", tmp_path, "--set", "ingest.corpora.en.train=data/corpus/mine.jsonl")[2]
    assert "stage ingest replaces data/corpus" in error
