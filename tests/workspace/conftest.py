"""A workspace whose stages are shell commands that copy a finished run's outputs, under the real DVC."""

import json
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from polyevent.runner.processes import environment

# Not in the order in which they run. Each first runs its hook, a file that the tests write.
GRAPH = """
stages:
  score:
    cmd: mkdir -p reports; . {hooks}/score; cp {made}/reports/summary.json {made}/reports/scores.json reports
    params: [score]
    deps: [models/accurate, models/fast]
    outs: [reports/summary.json]
    metrics: [reports/scores.json]
  train:
    cmd: . {hooks}/train; mkdir -p models; cp -R {made}/models/accurate {made}/models/fast models;
      grep ^seed params.yaml | tee models/accurate/seed models/fast/seed
    params: [seed]
    deps: [data/corpus]
    outs: [models/accurate, models/fast]
  ingest:
    cmd: . {hooks}/ingest; mkdir -p reports/gates; cp -R {made}/data/corpus data;
      cp {made}/reports/gates/ingest.json reports/gates
    params: [ingest]
    deps: [data/raw/en/a.jsonl]
    outs: [data/corpus, reports/gates/ingest.json]
"""
DEADLINE_SECONDS = 300


def until(condition):
    """Its first true value."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return found


class StandIn:
    until = staticmethod(until)

    def __init__(self, folder, hooks, made):
        self.folder, self.hooks = folder, hooks
        (folder / "dvc.yaml").write_text(GRAPH.format(hooks=hooks, made=made))
        self.reset()

    def reset(self):
        for stage in ("ingest", "train", "score"):
            self.hook(stage, "")
        for name in ("pids", "go"):
            (self.hooks / name).unlink(missing_ok=True)

    def hook(self, stage, script):
        (self.hooks / stage).write_text(script)

    def hold(self, stage, first=":"):
        """The stage starts a child of its own, and waits for `release`."""
        wait = f"until [ -e {self.hooks}/go ]; do sleep 0.1; done"
        pids = self.hooks / "pids"
        self.hook(stage, f"{first}; ({wait}) & echo $PPID $$ $! > {pids}.new; mv {pids}.new {pids}; wait")

    def held(self):
        """DVC, the stage and its child, once they are there."""
        until((self.hooks / "pids").exists)
        return [psutil.Process(int(pid)) for pid in (self.hooks / "pids").read_text().split()]

    def release(self):
        (self.hooks / "go").touch()

    @staticmethod
    def alive(processes):
        found = []
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                found += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
        return found

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), encoding="utf-8")

    def stale(self):
        done = subprocess.run(["dvc", "status", "--json"], cwd=self.folder, env=environment(), capture_output=True)
        return set(json.loads(done.stdout))

    def snapshot(self):
        names = ("params.yaml", "dvc.*", "data/**/*", "models/**/*", "reports/**/*", "own/**/*")
        return {path: path.read_bytes() for name in names for path in self.folder.glob(name) if path.is_file()}


@pytest.fixture(scope="session")
def make_stand_in(toy, distilled, tmp_path_factory):
    return lambda *settings: StandIn(toy(*settings).folder, tmp_path_factory.mktemp("hooks"), distilled.folder)


@pytest.fixture
def stand_in(make_stand_in, monkeypatch):
    made = make_stand_in()
    monkeypatch.chdir(made.folder)
    yield made
    made.release()
