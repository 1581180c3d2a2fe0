"""The real `dvc` and Prefect, on a wheel that is installed outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from polyevent.methods import METHODS
from polyevent.params import load_params
from polyevent.runner.processes import environment
from polyevent.stages.harness.code_files import PACKAGE, files_used_by
from polyevent.stages.harness.dvc_file import OUTPUT_KINDS, listed_paths, stage_entries
from polyevent.stages.harness.inputs import INPUTS

ROOT = Path(__file__).parents[1]
# Loaded by every Python process of the run: notes each host that is looked up or connected to, and each file that a
# stage opens.
WATCHER = """
import atexit, os, sys

def note(name, lines):
    with open(os.path.join(os.path.dirname(__file__), name), "a") as stream:
        stream.writelines(f"{line}\\n" for line in lines)

def watch(event, args):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(args[1], tuple)):
        host = args[0] if event == "socket.getaddrinfo" else args[1][0]
        note("hosts", [host])
        if host not in ("127.0.0.1", "localhost", "::1"):
            raise OSError("only loopback is allowed here")
    if event == "open" and isinstance(args[0], str) and args[1] == "r" and in_stage(sys._getframe()):
        opened.add(args[0])

def in_stage(frame):
    while frame and not (frame.f_code.co_name == "run" and frame.f_code.co_filename.endswith(f"/{sys.argv[-1]}.py")):
        frame = frame.f_back
    return frame is not None

def report():
    if sys.argv[1:2] == ["stage"]:
        files = [module.__file__ for name, module in list(sys.modules.items()) if name.startswith("polyevent")]
        note(f"modules-{sys.argv[2]}", files)
        note(f"opened-{sys.argv[2]}", list(opened))

opened = set()
sys.addaudithook(watch)
atexit.register(report)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    (folder / "sitecustomize.py").write_text(WATCHER)
    return folder


@pytest.fixture(scope="module")
def command(site):
    # Without the variables that silence analytics, so that the workspace's own settings are what is tested.
    hidden = ("CI", "DO_NOT_TRACK", "DVC_", "PREFECT_")
    variables = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    variables |= {"PATH": environment()["PATH"], "PYTHONPATH": str(site)}

    def run(folder, line, status=0):
        done = subprocess.run(line.split(), cwd=folder, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def finished(toy, command):
    workspace = toy()
    command(workspace.folder, "dvc repro")
    return workspace


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished.folder, tmp_path / "copy", symlinks=True)


def stale(command, folder):
    command(folder, "dvc repro fingerprint")
    return set(json.loads(command(folder, "dvc status --json").stdout)) - {"fingerprint"}


def ran(done):
    return re.findall(r"Running stage '(\w+)'", done.stdout + done.stderr)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_wheel_holds_one_import_name_and_the_whole_workspace(site, command, tmp_path):
    assert {path.name for path in site.iterdir() if (path / "__init__.py").exists()} == {"polyevent"}
    command(tmp_path, "polyevent init .")
    for name in ("params.yaml", "dvc.yaml", "prefect.toml", ".dvc/config", "tasks/stages.py", "data/sample/en-es.tsv"):
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_a_second_repro_runs_only_the_first_stage(finished, command):
    assert ran(command(finished.folder, "dvc repro")) == ["fingerprint"]
    assert json.loads(command(finished.folder, "dvc status --json").stdout).keys() == {"fingerprint"}


def test_metrics_and_plots_show(finished, command):
    metrics = json.loads(command(finished.folder, "dvc metrics show --json").stdout)[""]["data"]
    assert metrics["reports/scores.json"]["data"]["accurate"]["es"]["f1"] > 90
    assert set(json.loads(command(finished.folder, "dvc plots show --json").stdout)["data"]) == {
        "loss",
        "heldout",
        "types",
    }


@pytest.mark.parametrize("stage", METHODS["encoder"].stages)
def test_a_stage_watches_every_module_that_it_loaded_and_every_file_that_it_opened(finished, site, monkeypatch, stage):
    monkeypatch.chdir(finished.folder)
    inputs, entry = INPUTS[stage](load_params()), stage_entries()[stage]
    # The command and the checks around a stage decide no result.
    code = files_used_by(f"polyevent.stages.{stage}", *inputs.modules, "polyevent.cli.stage")
    loaded = {Path(line).relative_to(site / "polyevent") for line in (site / f"modules-{stage}").read_text().split()}
    assert loaded <= {path.relative_to(PACKAGE) for path in code}
    watched = [path.resolve() for path in (*inputs.paths, *listed_paths(entry, "deps", *OUTPUT_KINDS))]
    opened = {Path(line).resolve() for line in (site / f"opened-{stage}").read_text().splitlines()}
    data = {path for path in opened if path.is_relative_to(Path.cwd()) and "/." not in str(path) and path.is_file()}
    assert data or stage != "ingest"
    assert {path for path in data if not any(map(path.is_relative_to, watched))} == set()


def test_a_change_of_thresholds_retrains_nothing(copy, command):
    edit(copy / "params.yaml", "threshold: 0.5", "threshold: 0.6")
    edit(copy / "params.yaml", "distil:\n", "distil:\n  threshold: 0.7\n")
    assert set(ran(command(copy, "dvc repro package package_fast"))) == {"fingerprint", "package", "package_fast"}
    cards = [json.loads((copy / "models" / model / "card.json").read_text()) for model in ("accurate", "fast")]
    assert [card["languages"]["es"]["threshold"] for card in cards] == [0.6, 0.7]


@pytest.mark.parametrize("line", ["dvc repro", "dvc repro -s ingest", "dvc repro -sf package", "polyevent run"])
def test_a_file_of_the_users_in_an_output_folder_stops_the_run_and_stays(copy, command, line):
    files = [copy / "data/corpus/mine.jsonl", copy / "models/accurate/notes/mine.jsonl"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text("my labels")
    done = command(copy, line, status=1 if line.startswith("polyevent") else 255)
    assert "mine.jsonl: no stage wrote this" in done.stderr
    assert [file.read_text() for file in files] == ["my labels"] * 2


def test_dvc_is_allowed_to_delete_no_folder(finished):
    for entry in stage_entries(finished.folder / "dvc.yaml").values():
        deleted = [name for name in entry["outs"] if not isinstance(name, dict)]
        assert all((finished.folder / name).is_file() for name in deleted)


def test_one_stage_alone_is_recorded_with_the_inputs_that_it_read(copy, command):
    edit(copy / "data/raw/es.dev.jsonl", "Life:Die", "Life:Injure")
    command(copy, "dvc repro -sf ingest")
    assert "ingest" not in stale(command, copy)
    edit(copy / "data/raw/es.dev.jsonl", "Life:Injure", "Life:Die")
    assert "ingest" in stale(command, copy)


@pytest.mark.parametrize(
    ("name", "old", "new", "stages"),
    [
        ("params.yaml", "seed: 13", "seed: 14", {"train", "distil"}),
        ("params.yaml", "candidates: 3", "candidates: 2", {"index"}),
        ("params.yaml", "words: 500000", "words: 9", {"distil"}),
        ("params.yaml", "device: null", "device: cpu", set()),
        ("data/raw/es.vec", "murió", "muerto", {"embed"}),
        ("data/raw/en/a.jsonl", "Life:Die", "Life:Injure", {"ingest"}),
    ],
)
def test_a_change_makes_stale_only_the_stages_that_read_it(copy, command, name, old, new, stages):
    edit(copy / name, old, new)
    assert stale(command, copy) == stages


def test_a_file_added_to_a_corpus_folder_is_noticed(copy, command):
    (copy / "data/raw/en/b.jsonl").write_text('{"id": "new", "text": "Calm.", "triggers": []}\n')
    assert stale(command, copy) == {"ingest"}


@pytest.mark.parametrize(
    ("module", "stages"),
    [
        ("lexicon/alignment/csls.py", {"align", "index"}),
        ("detectors/neural/graph.py", {"train", "distil", "score"}),
        ("detectors/fast/fitting.py", {"distil"}),
        ("corpora/formats/brat.py", {"ingest"}),
    ],
)
def test_an_edit_to_a_module_makes_stale_the_stages_that_import_it(copy, command, site, module, stages):
    path = site / "polyevent" / module
    original = path.read_bytes()
    path.write_bytes(original + b"EDITED = True\n")
    try:
        assert stale(command, copy) == stages
    finally:
        path.write_bytes(original)


def test_the_flow_runs_what_is_stale_and_nothing_leaves_the_machine(copy, command, site):
    edit(copy / "data/raw/es.dev.jsonl", "Life:Die", "Life:Injure")
    done = command(copy, "polyevent run")
    assert ran(done) == ["fingerprint", "ingest", "score", "report"]
    assert re.findall(r"Task run '(\w+)' - Finished in state Completed", done.stderr) == [
        "fingerprint",
        *METHODS["encoder"].stages,
    ]
    assert done.stdout.startswith("en held out: F1")
    assert "[murió|Life:Die]" in done.stdout
    assert json.loads(command(copy, "dvc status --json").stdout).keys() == {"fingerprint"}
    assert set((site / "hosts").read_text().split()) <= {"127.0.0.1", "localhost", "::1"}


def test_with_nothing_to_do_the_flow_starts_no_server_and_gives_the_same_summary(copy, command):
    idle = command(copy, "polyevent run")
    assert not (copy / ".prefect/prefect.db").exists()
    (copy / "reports/index.html").unlink()
    working = command(copy, "polyevent run")
    assert (copy / ".prefect/prefect.db").exists() and (copy / "reports/index.html").exists()
    assert idle.stdout == f"Every stage is up to date.\n\n{working.stdout}"


def test_a_failed_stage_fails_the_flow_with_its_message(copy, command):
    edit(copy / "data/raw/en/a.jsonl", "Life:Die", "Life:Dye")
    shutil.rmtree(copy / ".polyevent")  # as in a fresh clone of the checkout
    done = command(copy, "polyevent run", status=1)
    assert re.search(r"polyevent: error: stage ingest failed: .*Life:Dye", done.stderr)
    assert "Traceback" not in done.stderr
    assert (copy / "models/accurate/card.json").exists()
