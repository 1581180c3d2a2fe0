"""Running stages, with and without overrides, by the names that flows use."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from polyevent import PolyeventError, workspace
from polyevent.runner.processes import environment

RUN = """
import sys
from polyevent import workspace

with workspace.opened(sys.argv[1:]) as stages:
    for stage in stages:
        workspace.reproduce(stage)
"""
OWN_STAGES = """
  count:
    foreach: [a, b]
    do:
      cmd: mkdir -p ../own/${seed}; cat ../models/fast/seed > ../own/${seed}/${item}
      wdir: flows
      deps: [../models/fast]
      outs: ["../own/${seed}/${item}"]
"""
OVERRIDDEN = Path(".polyevent/overridden/last")


def run(*settings):
    """The stages that ran."""
    lines = []
    with workspace.output_to(lines.append), workspace.opened(settings) as stages:
        for stage in stages:
            workspace.reproduce(stage)
    return re.findall(r"Running stage '(.+)'", "\n".join(lines))


def start(*settings):
    return subprocess.Popen([sys.executable, "-c", RUN, *settings], stderr=subprocess.PIPE, text=True)


def test_stages_run_in_any_order_and_overrides_leave_the_workspace_as_it_is(stand_in):
    with Path("dvc.yaml").open("a") as stream:
        stream.write(OWN_STAGES)
    ran = run()
    assert (ran[:2], sorted(ran[2:])) == (["ingest", "train"], ["count@a", "count@b", "score"])
    Path("own/14").mkdir()
    Path("own/14/a").write_text("mine")
    before = stand_in.snapshot()
    assert sorted(run("seed=14")) == ["count@a", "count@b", "score", "train"]
    assert (OVERRIDDEN / "own/14/a").read_text() == "seed: 14\n"
    assert stand_in.snapshot() == before
    assert run() == []
    assert stand_in.stale() == set()
    stand_in.edit("params.yaml", "seed: 13", "seed: 14")
    assert run() == []
    assert Path("models/fast/seed").read_text() == "seed: 14\n"


def test_one_stage_brings_those_before_it_up_to_date_and_a_frozen_one_serves_overrides(stand_in):
    workspace.reproduce("train")
    assert stand_in.stale() == {"score"}
    stand_in.edit("dvc.yaml", "  train:\n", "  train:\n    frozen: true\n")
    assert run("seed=14") == ["score"]
    assert (OVERRIDDEN / "models/fast/seed").read_text() == "seed: 13\n"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("seed", "is not KEY=VALUE"),
        ("seed=-1", "with seed=-1: .*seed is -1"),
        ("train.lamda=0.5", "Did you mean lambda"),
    ],
)
def test_a_bad_override_is_refused_before_anything_runs(stand_in, cli, monkeypatch, setting, message):
    monkeypatch.setattr("os.execve", None)
    with pytest.raises(PolyeventError, match=message):
        run(setting)
    status, _, error = cli("run", "--set", setting)
    assert (status, bool(re.search(message, error))) == (1, True)
    assert not Path("data/corpus").exists()


def test_a_killed_run_takes_its_children_along_and_keeps_an_edit_of_the_params(stand_in):
    stand_in.hold("train")
    with start("seed=14") as process:
        children = stand_in.held()
        stand_in.edit("params.yaml", "seed: 13", "seed: 15 # mine")
        edited = Path("params.yaml").read_bytes()
        process.kill()
    stand_in.until(lambda: not stand_in.alive(children))
    stand_in.reset()
    assert run() == ["train", "score"]  # `ingest` comes from the cache
    assert Path("params.yaml").read_bytes() == edited
    assert Path("models/fast/seed").read_text() == "seed: 15 # mine\n"


def test_a_stage_that_ignores_sigterm_is_killed(stand_in, monkeypatch):
    monkeypatch.setattr("polyevent.runner.processes.GRACE_SECONDS", 0.5)
    stand_in.hold("ingest", first="trap '' TERM; echo started")
    children = []

    def interrupt(line):
        if line == "started":
            children.extend(stand_in.held())
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), workspace.output_to(interrupt):
        workspace.reproduce("ingest")
    assert len(children) == 3
    stand_in.until(lambda: not stand_in.alive(children))


def test_a_run_and_dvc_repro_refuse_each_other(stand_in):
    stand_in.hold("train")
    with subprocess.Popen(["dvc", "repro", "-q"], env=environment()) as other:
        stand_in.held()
        with pytest.raises(PolyeventError, match=rf"another DVC command is at work here \(PID {other.pid}\)") as caught:
            run()
        stand_in.release()
    assert (other.returncode, workspace.is_transient(caught.value)) == (0, True)
    stand_in.reset()
    stand_in.hold("train")
    stand_in.edit("params.yaml", "seed: 13", "seed: 14")
    with start() as process:
        stand_in.held()
        other = subprocess.run(["dvc", "repro"], env=environment(), capture_output=True, text=True)
        stand_in.release()
        process.communicate()
    assert (process.returncode, other.returncode, "is busy" in other.stderr) == (0, 255, True)
    assert stand_in.stale() == set()


def test_only_some_failures_may_pass(stand_in):
    cases = {
        "echo 'polyevent: error: the line was cut'; exit 75": (True, "failed: the line was cut$"),
        "kill -s KILL $$": (True, "exited with -9"),
        "kill -s KILL $PPID": (True, "status -9"),
        "echo 'polyevent: error: it exited with 75'; exit 1": (False, "failed: it exited with 75$"),
        "echo 'ERROR: Unable to acquire lock'; exit 3": (False, "exited with 3"),
    }
    with workspace.opened():
        with pytest.raises(PolyeventError, match="would wait for itself"):
            run()
        for script, (transient, message) in cases.items():
            stand_in.hook("ingest", script)
            with pytest.raises(PolyeventError, match=message) as caught:
                workspace.reproduce("ingest")
            assert workspace.is_transient(caught.value) == transient
        stand_in.reset()
        workspace.reproduce("ingest")
    assert Path("data/corpus/card.json").exists()
