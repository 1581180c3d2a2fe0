"""The real DVC and Prefect, on the toy world."""

import contextlib
import json
import re
import shutil
import subprocess

import pandas as pd
import pytest

from polyevent import PolyeventError, workspace
from polyevent.experiments import running
from polyevent.runner.processes import environment

CHAIN = "ingest parse expand embed align index translate train package distil package_fast score"
DECLARED = """experiments={mine: {seeds: 1, types: true, cases: {between: [own, deaf], sample: 2}, variants: {
    own: {set: {train.selector: context}}, deaf: {set: {train.liu2019.min_updates: 0, train.liu2019.epochs: 1}}}}}"""


def command(folder, line, status=0):
    author = {f"GIT_{who}_{what}": "a@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    done = subprocess.run(line.split(), cwd=folder, env=environment() | author, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def ran(output):
    return re.findall(r"Running stage '(\w+)'", output)


def snapshot(folder):
    names = ("params.yaml", "dvc.lock", "data/**/*", "models/**/*", "reports/*.json", "reports/gates/*")
    return {path: path.read_bytes() for name in names for path in folder.glob(name) if path.is_file()}


@pytest.fixture(scope="module")
def finished(toy):
    """As after `dvc repro`, without a process for each stage. One input lies outside the workspace."""
    made = toy(DECLARED, "embed.vectors.es.path=../outside.vec")
    shutil.copyfile(made.raw("es.vec"), made.folder.parent / "outside.vec")
    command(made.folder, "dvc repro fingerprint")
    made.run(*CHAIN.split())
    command(made.folder, f"dvc commit --force {CHAIN}")
    return made


@pytest.fixture(scope="module")
def experimented(finished):
    before = snapshot(finished.folder)
    return before, command(finished.folder, "polyevent experiment mine")


@pytest.fixture
def copy(finished, experimented, tmp_path, monkeypatch):
    shutil.copyfile(finished.raw("es.vec"), tmp_path / "outside.vec")
    folder = shutil.copytree(finished.folder, tmp_path / "copy", symlinks=True)
    monkeypatch.chdir(folder)
    return folder


class Training(Exception):
    pass


@pytest.fixture
def no_training(monkeypatch):
    def stop(self, stages):
        raise Training

    monkeypatch.setattr(running.ScratchWorkspace, "reproduce", stop)


def run(name, **options):
    for experiment in workspace.experiments(name, **options):
        for variant, seed in experiment.runs:
            experiment.run(variant, seed)
        experiment.finish()
    return pd.read_parquet(f"reports/experiments/{experiment.name}.parquet").query("measure == 'F1' and type.isna()")


def test_only_the_stage_that_differs_from_the_users_own_is_run(experimented):
    _, done = experimented
    assert ran(done.stderr) == ["train", "package"]
    tasks = re.findall(r"Task run '(.+)' - Finished in state Completed", done.stderr)
    assert tasks == ["own, seed 13", "deaf, seed 13", "table"]


def test_the_users_own_variant_scores_as_the_score_stage_did(finished, experimented):
    table = pd.read_parquet(finished.folder / "reports/experiments/mine.parquet").query("measure == 'F1'")
    hearing, deaf = table[table["type"].isna()].itertuples()
    assert hearing.mean == pytest.approx(finished.report("scores")["accurate"]["es"]["f1"])
    assert (deaf.baseline, deaf.gain < -10, deaf.p < 0.01) == ("own", True, True)
    assert re.search(rf"\| own +\| {hearing.mean:.1f} ", experimented[1].stdout)
    cases = pd.read_parquet(finished.folder / "reports/experiments/mine.cases.parquet")
    assert list(cases["right"]).count("own") == 2


def test_the_workspace_is_untouched_and_no_model_is_kept(finished, experimented):
    assert snapshot(finished.folder) == experimented[0]
    assert json.loads(command(finished.folder, f"dvc status --json {CHAIN}").stdout) == {}
    assert not list((finished.folder / ".polyevent/experiments/scratch").iterdir())
    cached = (path.read_bytes() for path in (finished.folder / ".dvc/cache/files").glob("*/*/*"))
    assert sum(b'"method": "liu2019"' in content for content in cached) == 2  # the user's model, zipped and not


def test_another_experiment_uses_the_results_and_can_be_ordered_by_scores(copy, no_training):
    deaf = "{train.liu2019.epochs: 1, train.liu2019.min_updates: 0, targets: [es]}"
    (copy / "first.yaml").write_text(f"seeds: 1\nvariants: {{worse: {{set: {deaf}}}, better: {{}}}}")
    for experiment in workspace.experiments("first.yaml"):
        for variant, seed in experiment.runs:
            experiment.run(variant, seed)
        experiment.finish()
    assert [variant.name for variant in experiment.ranking()] == ["better", "worse"]
    (copy / "then.yaml").write_text("seeds: 1\nvariants: {all: {cumulative: {key: targets, order: first.yaml}}}")
    assert list(run("then.yaml")["variant"]) == ["all: es"]


@pytest.mark.parametrize("change", ["param", "seed", "input", "code"])
def test_a_change_is_noticed(copy, no_training, monkeypatch, change):
    options = {"param": {"settings": ["index.candidates=2"]}, "seed": {"seeds": 2}}.get(change, {})
    if change == "input":
        (copy / "data/raw/en/b.jsonl").write_text('{"id": "new", "text": "Calm.", "triggers": []}\n')
    if change == "code":
        from polyevent.stages import fingerprint

        used, extra = fingerprint.files_used_by, fingerprint.PACKAGE / "cli" / "tag.py"
        monkeypatch.setattr(fingerprint, "files_used_by", lambda *modules: used(*modules) | {extra})
    with pytest.raises(Training):
        run("mine", **options)


def test_one_experiment_cannot_run_twice_at_once(copy):
    with contextlib.closing(workspace.experiments("mine")) as first:
        next(first)
        with pytest.raises(PolyeventError, match="running in this workspace already"):
            next(workspace.experiments("mine"))


def test_dvcs_own_experiments_metrics_and_plots_work(copy):
    command(copy, "git add .")
    command(copy, "git commit -qm first")
    done = command(copy, "dvc exp run score -S train.liu2019.min_updates=0 -S +train.liu2019.graph_layers=8")
    assert ran(done.stdout + done.stderr) == ["fingerprint", "train", "package", "distil", "package_fast", "score"]
    changes = json.loads(command(copy, "dvc metrics diff --json").stdout)
    assert changes["reports/scores.json"]["accurate.es.f1"]["diff"] < -10
    command(copy, "dvc plots show")
    assert "Training loss" in (copy / "dvc_plots/index.html").read_text(encoding="utf-8")
