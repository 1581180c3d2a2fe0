"""The deployments, on a real Prefect server and process worker. The tests share one workspace."""

import contextlib
import itertools
import json
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

from polyevent.runner.processes import environment

EXPERIMENT = "experiments={mine: {seeds: 1, variants: {own: {}}}}"
RELEASED = Path(__file__).parents[1] / "releases/0.3.0/liu2019/packed.json"
SEEDS = itertools.count(100)  # a new one makes `train` stale
FINAL = {"COMPLETED", "FAILED", "CRASHED", "CANCELLED"}


def variables(**more):
    patient = {"PREFECT_SERVER_DATABASE_TIMEOUT": "120", "PREFECT_SERVER_DATABASE_CONNECTION_TIMEOUT": "120"}
    return {key: value for key, value in environment().items() if not key.startswith("PREFECT_")} | patient | more


class Site:
    def __init__(self, space, port):
        self.space, self.url = space, f"http://127.0.0.1:{port}/api"
        self.variables = variables(PREFECT_API_URL=self.url, PREFECT_WORKER_QUERY_SECONDS="1")
        self._http = requests.Session()
        self._http.trust_env = False
        # The server answers 503 while its SQLite file is locked, and Prefect's own client tries again too.
        again = Retry(total=8, connect=0, status_forcelist=[503], allowed_methods=None, backoff_factor=0.2)
        self._http.mount("http://", HTTPAdapter(max_retries=again))

    @contextlib.contextmanager
    def running(self, line, log):
        options = {"cwd": self.space.folder, "env": self.variables}
        with (
            log.open("w") as stream,
            subprocess.Popen(line.split(), stdout=stream, stderr=stream, **options) as started,
        ):
            try:
                yield started
            finally:
                for process in [*psutil.Process(started.pid).children(recursive=True), started]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process.kill()

    def prefect(self, *words):
        options = {"cwd": self.space.folder, "env": self.variables, "stdin": subprocess.DEVNULL}
        done = subprocess.run(["prefect", *words], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def api(self, path, body=None):
        answer = self._http.request("GET" if body is None else "POST", f"{self.url}/{path}", json=body, timeout=120)
        answer.raise_for_status()
        return answer.json()

    def answers(self, path):
        with contextlib.suppress(requests.RequestException):
            return self.api(path)

    def start(self, flow, **parameters):
        words = [f"--param={key}={json.dumps(value)}" for key, value in parameters.items()]
        return re.search(r"UUID: (\S+)", self.prefect("deployment", "run", f"{flow}/local", *words))[1]

    def submit(self, flow, **parameters):
        """As the UI does, which saves starting a command."""
        deployment = self.api(f"deployments/name/{flow}/local")["id"]
        return self.api(f"deployments/{deployment}/create_flow_run", {"parameters": parameters})["id"]

    def cancel(self, run):
        self.api(f"flow_runs/{run}/set_state", {"state": {"type": "CANCELLING"}})

    def ended(self, run, kind):
        self.space.until(lambda: self.api(f"flow_runs/{run}")["state_type"] in FINAL)
        state = self.api(f"flow_runs/{run}")["state"]
        assert state["type"] == kind, (state["message"], self.logs(run))
        return state["message"]

    def tasks(self, run, count):
        """They reach the server after a delay."""

        def found():
            runs = self.api(
                "task_runs/filter", {"flow_runs": {"id": {"any_": [run]}}, "sort": "EXPECTED_START_TIME_ASC"}
            )
            return sum(task["state_type"] in FINAL for task in runs) >= count and runs

        return {task["name"]: task for task in self.space.until(found)}

    def logs(self, run, task=None):
        wanted = {"flow_run_id": {"any_": [run]}} | ({"task_run_id": {"any_": [task["id"]]}} if task else {})
        return [log["message"] for log in self.api("logs/filter", {"logs": wanted})]

    def logged(self, run, text, task=None):
        return self.space.until(lambda: any(text in line for line in self.logs(run, task)))

    def artifacts(self, run):
        found = self.api("artifacts/filter", {"artifacts": {"flow_run_id": {"any_": [run]}}, "sort": "CREATED_DESC"})
        return {artifact["key"]: artifact["data"] for artifact in reversed(found)}


@pytest.fixture(scope="module")
def deployed(make_stand_in, tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    site, outside = Site(make_stand_in(EXPERIMENT), port), tmp_path_factory.mktemp("outside")
    with site.running(f"prefect server start --host 127.0.0.1 --port {port} --no-ui", outside / "server.log"):
        site.space.until(lambda: site.answers("health"))
        with site.running("prefect worker start --pool polyevent --type process", outside / "worker.log"):
            site.space.until(lambda: site.answers("work_pools/polyevent"))
            site.prefect("deploy", "--all")
            yield site


@pytest.fixture
def site(deployed):
    deployed.space.reset()
    yield deployed
    deployed.space.release()


def test_three_flows_are_deployed_and_the_schedule_is_off(site):
    found = {flow: site.api(f"deployments/name/{flow}/local") for flow in ("pipeline", "experiment", "tag")}
    assert [schedule["active"] for schedule in found["pipeline"]["schedules"]] == [False]


def test_a_retraining_run_retries_logs_reports_and_publishes_a_model_that_then_tags(site, distilled):
    space, seed = site.space, next(SEEDS)
    cut = f"[ -e {space.hooks}/cut ] || {{ touch {space.hooks}/cut; echo 'polyevent: error: cut off'; exit 75; }}"
    space.hook("train", f"{cut}; printf '\\rtrain: 50%%| 1/2 [00:01<00:01, 1.0it/s]'; echo epoch 1")
    before = space.snapshot()
    run = site.start("pipeline", settings=[f"seed={seed}"], publish_to="published", min_f1=50)
    site.ended(run, "COMPLETED")
    tasks = site.tasks(run, 4)
    assert [(name, task["run_count"]) for name, task in tasks.items()] == [
        ("ingest", 1),
        ("train", 2),
        ("score", 1),
        ("publish", 1),
    ]
    site.logged(run, "Finished in state Completed", tasks["train"])
    assert {"epoch 1", f"seed: {seed}"} <= set(site.logs(run, tasks["train"]))
    assert "epoch 1" not in site.logs(run, tasks["score"])
    assert not any("it/s" in line for line in site.logs(run))
    artifacts, scores = site.artifacts(run), distilled.report("scores")["fast"]["es"]
    assert f"| `fast` | `es` | {scores['precision']:.2f} | {scores['recall']:.2f} |" in artifacts["score"]
    assert "| `passed` | `documents` | `text` | `expect_column_values_to_not_be_null` |" in artifacts["ingest"]
    assert "v0001" in artifacts["published"]
    assert space.snapshot() == before

    (space.folder / "news.jsonl").write_text('{"id": "a", "text": "Ella murió hoy."}\n', encoding="utf-8")
    run = site.start("tag", model="published/current/fast", source="news.jsonl", output="tagged", lang="es")
    site.ended(run, "COMPLETED")
    (row,) = pd.read_parquet(space.folder / "tagged").itertuples()
    assert [trigger["text"] for trigger in row.triggers] == ["murió"]
    release = json.loads((space.folder / "published/current/release.json").read_text())
    assert row.polyevent_model == release["models"]["fast"]


def test_a_failed_gate_fails_the_run_with_its_message_at_the_first_try(site):
    records = (json.dumps({"id": str(n), "text": f"Calm {n}.", "triggers": []}) for n in range(20))
    (site.space.folder / "calm.jsonl").write_text("\n".join(records))
    site.space.hook("ingest", "exec polyevent stage ingest")
    run = site.submit("pipeline", settings="ingest.corpora.en.train=calm.jsonl", publish_to="never", min_f1=0)
    assert site.ended(run, "FAILED").startswith("stage ingest failed: en training triggers: it has no rows.")
    assert [(name, task["run_count"]) for name, task in site.tasks(run, 1).items()] == [("ingest", 1)]
    assert "| `FAILED` | `en training triggers` |" in site.artifacts(run)["ingest"]
    assert not (site.space.folder / "never").exists()


def test_cancelling_stops_the_children_and_a_waiting_run_goes_on(site):
    space = site.space
    space.hold("train")
    first = site.submit("pipeline", settings=[f"seed={next(SEEDS)}"])
    children = space.held()
    space.hook("train", "")
    second = site.submit("pipeline")
    site.logged(second, "Waiting for another run in this workspace")
    assert len(space.alive(children)) == 3
    site.cancel(first)
    site.ended(first, "CANCELLED")
    space.until(lambda: not space.alive(children))
    site.ended(second, "COMPLETED")
    assert (space.folder / "models/fast/seed").read_text() == "seed: 13\n"
    assert space.stale() == set()


def test_an_experiment_can_be_cancelled_and_run_again(site, distilled):
    space, settings = site.space, [f"seed={next(SEEDS)}"]
    space.hold("train")
    run = site.submit("experiment", name="mine", settings=settings)
    children = space.held()
    site.cancel(run)
    site.ended(run, "CANCELLED")
    space.until(lambda: not space.alive(children))
    space.hook("train", "echo epoch 1")
    run = site.start("experiment", name="mine", settings=settings)
    site.ended(run, "COMPLETED")
    variant, _ = site.tasks(run, 2).values()
    site.logged(run, "epoch 1", variant)
    f1 = distilled.report("scores")["accurate"]["es"]["f1"]
    assert re.search(rf"\| own +\| {f1:.1f} ", site.artifacts(run)["experiment-mine"])


@pytest.mark.parametrize("name", ["flows/pipeline.py", "tasks/stages.py"])
def test_a_file_that_was_edited_under_the_last_release_works_beside_the_new_ones(site, name, tmp_path):
    released = json.loads(RELEASED.read_text(encoding="utf-8"))["texts"][name]
    folder = shutil.copytree(site.space.folder, tmp_path / "copy", ignore=shutil.ignore_patterns(".p*", "dvc.lock"))
    (folder / name).write_text(released, encoding="utf-8")
    done = subprocess.run(["polyevent", "run"], cwd=folder, env=site.variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[murió|Life:Die]" in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_to_polyevent_run_leaves_no_process(site, number, tmp_path):
    """SIGTERM is tried with the temporary server, which gets no signal of its own."""
    site.space.hold("train")
    options = {"cwd": site.space.folder, "env": variables() if number == signal.SIGTERM else site.variables}
    command = ["polyevent", "run", "--set", f"seed={next(SEEDS)}"]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(
            command, stderr=log, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
        ) as process,
    ):
        stage = site.space.held()
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
    assert set(stage) < set(children)
    site.space.until(lambda: not site.space.alive(children))
    assert process.returncode == 128 + number
    assert "Traceback" not in (tmp_path / "log").read_text()
