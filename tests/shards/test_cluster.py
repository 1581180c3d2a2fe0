"""Shards on a real Dask scheduler, with input, output and model on a real S3 server."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

import polyevent
from polyevent import PolyeventError, TransientError
from polyevent.shards import output_lock, parsing, versions
from polyevent.shards.folder import Folder
from polyevent.shards.settings import ClusterSettings
from polyevent.shards.tagging import tag_corpus
from polyevent.shards.workers import Workers
from polyevent.stages.harness import layout

SIZE = 2000


def parts(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def s3_parts(client, url):
    return {path.rpartition("/")[2]: content for path, content in client.cat(f"{url}/[!.]*").items()}


def on(cluster, task=None):
    return Workers(ClusterSettings(scheduler=cluster.address, wait_seconds=300), task)


@pytest.fixture
def local(fast, news, tmp_path):
    def run():
        tag_corpus(fast, news.folder, tmp_path / "local", shard_bytes=SIZE)
        return parts(tmp_path / "local")

    return run


def test_a_worker_killed_mid_run_changes_nothing(cluster, fast, news, local, tmp_path):
    def dying_once(shard):
        (tmp_path / f"worker-{os.getpid()}").touch()
        if shard.name.endswith("01.jsonl 3") and not (tmp_path / "victim").exists():
            (tmp_path / "victim").write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return shard()

    tag_corpus(fast, news.folder, tmp_path / "out", shard_bytes=SIZE, workers=on(cluster, dying_once))
    assert {path.name for path in tmp_path.glob("worker-*")} == {f"worker-{pid}" for pid in cluster.processes}
    victim = cluster.processes[int((tmp_path / "victim").read_text())]
    assert victim.wait() == -signal.SIGKILL
    cluster.remove(victim)
    assert parts(tmp_path / "out") == local()
    assert news.rows(tmp_path / "out") == news.expected()


def test_from_s3_to_s3_with_a_model_there(cluster, s3, cli, fast, news, local):
    client, bucket = s3
    client.put(str(fast), f"{bucket}/fast", recursive=True)
    client.put(str(news.folder), f"{bucket}/news", recursive=True)
    command = ["tag", "--sharded", "--model", f"{bucket}/fast", f"{bucket}/news/*.jsonl", "-o", f"{bucket}/out"]
    command += ["--shard-bytes", SIZE, "--scheduler", cluster.address]
    assert cli(*command)[0] == 0
    assert s3_parts(client, f"{bucket}/out") == local()
    news.add("03")
    client.put(str(news.folder / "03.jsonl"), f"{bucket}/news/03.jsonl")
    (news.folder / "01.jsonl").unlink()
    client.rm(f"{bucket}/news/01.jsonl")
    assert "read 1 of 2 files" in cli(*command)[2]
    assert s3_parts(client, f"{bucket}/out") == local()
    (path := news.folder / "02.jsonl").write_text(path.read_text().replace("Ella", "ella", 1))  # of the same size
    client.put(str(path), f"{bucket}/news/02.jsonl")
    assert "read 1 of 2 files" in cli(*command)[2]
    assert news.rows(f"{bucket}/out") == news.expected()
    assert not any(b"dummy" in content for content in client.cat(client.find(f"{bucket}/out")).values())


@pytest.mark.parametrize("name", ["news", "a.parquet", "a.csv.gz", "a.tar.gz"])
def test_plain_tag_takes_urls(s3, cli, fast, news, tmp_path, name):
    client, bucket = s3
    if name == "a.tar.gz":
        shutil.make_archive(tmp_path / "a", "gztar", news.folder)
    elif name != "news":
        assert cli("convert", news.folder, tmp_path / name)[0] == 0
    client.put(str(fast), f"{bucket}/fast", recursive=True)
    client.put(str(tmp_path / name), f"{bucket}/{name}", recursive=True)
    assert cli("tag", "--model", f"{bucket}/fast", f"{bucket}/{name}", "-o", f"{bucket}/out.jsonl")[0] == 0
    assert client.cat(f"{bucket}/out.jsonl").decode() == cli("tag", "--model", fast, tmp_path / name)[1]
    status, _, err = cli("tag", "--model", fast, f"{bucket}/{name}", "-o", f"{bucket}/{name}")
    assert (status, "would write over an input" in err) == (1, True)


def test_a_failure_of_the_store_is_an_error_and_no_reject(s3, fast, news, tmp_path, monkeypatch):
    client, bucket = s3
    client.put(str(news.folder), f"{bucket}/news", recursive=True)
    with pytest.raises(PolyeventError, match=f"{bucket}-misspelt/out: not found"):
        tag_corpus(fast, f"{bucket}/news", f"{bucket}-misspelt/out")
    assert not client.exists(f"{bucket}-misspelt")

    def vanishing(shard):
        client.rm_file(f"{bucket}/news/02.jsonl")
        return shard()

    with pytest.raises(PolyeventError, match=r"news/02\.jsonl: not found"):
        tag_corpus(fast, f"{bucket}/news", tmp_path / "out", shard_bytes=SIZE, workers=Workers(task=vanishing))
    assert parts(tmp_path / "out") == {}
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    client.clear_instance_cache()
    with pytest.raises(PolyeventError, match="credentials") as refusal:
        tag_corpus(fast, f"{bucket}/news", tmp_path / "out")
    assert ("wrong-secret" in str(refusal.value), refusal.value.status) == (False, 1)


def test_jobs_on_s3_take_turns(s3, caplog, servers):
    folder, events = Folder(f"{s3[1]}/out"), []

    def second():
        with output_lock.lock_output(folder, "turn"):
            events.append("second")

    with ThreadPoolExecutor(1) as pool:
        with output_lock.lock_output(folder, "turn") as check:
            waiting = pool.submit(second)
            servers.until(lambda: "another job has this output" in caplog.text or waiting.done())
            check()
            events.append("first")
        waiting.result()
    assert (events, folder.sizes("turn")) == (["first", "second"], {})


def test_a_live_job_renews_its_turn_and_a_silent_one_loses_it(s3, servers, monkeypatch):
    folder = Folder(f"{s3[1]}/out")
    monkeypatch.setattr(output_lock, "LEASE_SECONDS", 0.3)
    with output_lock.lock_output(folder, "turn"):
        (lease,) = folder.sizes("turn")
        servers.until(lambda: int(folder.read(lease)) > 1)
    with monkeypatch.context() as patch:
        idle = SimpleNamespace(Event=threading.Event, Thread=lambda **_: threading.Thread())
        patch.setattr(output_lock, "threading", idle)  # it never renews
        silent = output_lock.lock_output(folder, "turn")
        check = silent.__enter__()
    with output_lock.lock_output(folder, "turn"), pytest.raises(TransientError, match="another job took this output"):
        check()
    silent.__exit__(None, None, None)


def test_a_worker_that_lacks_the_model_says_what_to_do(cluster, fast, news, tmp_path):
    model = shutil.copytree(fast, tmp_path / "fast")

    def elsewhere(shard):
        shutil.rmtree(model, ignore_errors=True)
        return shard()

    with pytest.raises(PolyeventError, match=r"cannot load this run's model, fast@\w+\. Give the model as a URL"):
        tag_corpus(model, news.folder / "01.jsonl", tmp_path / "out", workers=on(cluster, elsewhere))


def test_a_worker_with_other_code_is_refused(cluster, servers, fast, news, tmp_path):
    other = shutil.copytree(Path(polyevent.__file__).parent, tmp_path / "other" / "polyevent")
    (other / "document.py").write_text((other / "document.py").read_text() + "EDITED = True\n")
    (worker,) = cluster.add_workers(1, PYTHONPATH=f"{other.parent}{os.pathsep}{servers.variables['PYTHONPATH']}")
    try:
        with pytest.raises(PolyeventError, match=r"tcp://127.0.0.1:\d+: .* has polyevent \w+, and this run has"):
            tag_corpus(fast, news.folder, tmp_path / "out", workers=on(cluster))
    finally:
        cluster.remove(worker)


def test_a_worker_that_joins_later_is_checked_by_its_shard(fast, news, tmp_path, monkeypatch):
    def sent_by_another_version(shard):
        shard.__dict__["versions"] = versions.installed_versions() | {"polyevent": "another"}
        return shard()

    with pytest.raises(PolyeventError, match="this run has another"):
        tag_corpus(fast, news.folder, tmp_path / "out", workers=Workers(task=sent_by_another_version))


def test_an_absent_scheduler_is_an_error_unless_there_is_nothing_to_do(fast, news, tmp_path, servers):
    workers = Workers(ClusterSettings(scheduler=f"tcp://127.0.0.1:{servers.free_port()}", wait_seconds=0.2))
    with pytest.raises(TransientError, match="no Dask scheduler answers"):
        tag_corpus(fast, news.folder, tmp_path / "out", workers=workers)
    tag_corpus(fast, news.folder, tmp_path / "out")
    assert tag_corpus(fast, news.folder, tmp_path / "out", workers=workers).shards_tagged == 0


def test_a_cluster_with_no_workers_or_a_dead_scheduler_ends_the_job(scheduler, servers, fast, news, tmp_path):
    separate = type(scheduler)(servers)
    settings, pid = ClusterSettings(scheduler=separate.address, wait_seconds=2), separate.scheduler.pid
    with pytest.raises(TransientError, match=r"has had no workers|no Dask scheduler answers"):
        tag_corpus(fast, news.folder, tmp_path / "out", workers=Workers(settings))
    (worker,) = separate.add_workers(1)
    separate.client.close()
    killing = Workers(settings, lambda shard: os.kill(pid, signal.SIGKILL))
    with pytest.raises(TransientError, match=r"the cluster was lost|no Dask scheduler answers"):
        tag_corpus(fast, news.folder, tmp_path / "out", workers=killing)
    worker.kill()
    assert parts(tmp_path / "out") == {}


def test_the_parse_stage_writes_the_same_bytes_on_the_cluster(cluster, toy, distilled, monkeypatch):
    def parsers():
        from polyevent.shards import on_worker

        return [key.lang for key in on_worker._loaded if hasattr(key, "lang")]

    monkeypatch.setattr(parsing, "SHARD_BYTES", SIZE)
    workspace = toy(f"cluster.scheduler={cluster.address}").run("ingest", "parse")
    assert (workspace.folder / layout.PARSED).read_bytes() == (distilled.folder / layout.PARSED).read_bytes()
    assert {lang for loaded in cluster.client.run(parsers).values() for lang in loaded} == {"en", "es"}


@pytest.fixture
def flow(cluster, toy, servers):
    """Runs Python in a workspace that names the scheduler. The workers do not have its flows and tasks."""
    workspace = toy(f"cluster.scheduler={cluster.address}")

    def run(*words, **variables):
        options = {"cwd": workspace.folder, "env": servers.variables | variables}
        return subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)

    run.workspace = workspace
    return run


def test_the_flow_needs_no_server_and_its_status_tells_of_rejects(flow, fast, news, local, tmp_path):
    (news.folder / "03.jsonl").write_text("{oops\n")
    parameters = {"model": str(fast), "source": str(news.folder), "output": str(tmp_path / "out"), "shard_bytes": SIZE}
    done = flow("-m", "flows.tag", json.dumps(parameters))
    assert (done.returncode, "Connecting to an existing Dask cluster" in done.stderr) == (3, True), done.stderr
    assert "Traceback" not in done.stderr
    assert parts(tmp_path / "out") == local()


FLOWS = """
import json, sys
from flows.pipeline import pipeline
from flows.tag import tag
from polyevent import workspace

workspace.summary = str  # there are no scores
assert pipeline(return_state=True).is_completed()
print(tag(**json.loads(sys.argv[1]), return_state=True).state_details.flow_run_id)
"""


def test_with_a_server_each_shard_is_a_task_run_and_rejects_fail_the_flow(flow, servers, fast, news, local, tmp_path):
    url = f"http://127.0.0.1:{(port := servers.free_port())}/api"
    words = [
        "-m",
        "uvicorn",
        "--factory",
        "prefect.server.api.server:create_app",
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    server = servers.start(sys.executable, *words, PREFECT_UI_ENABLED="false")
    folder = flow.workspace.run("ingest").folder
    (folder / "dvc.yaml").write_text(f"stages: {{parse: {{cmd: cp -R {parsing.STORE} ahead}}}}")
    (news.folder / "02.jsonl").write_text("{oops\n")
    parameters = {"model": str(fast), "source": str(news.folder), "output": str(tmp_path / "out"), "shard_bytes": SIZE}
    servers.wait_for(server, f"{url}/health")
    done = flow("-c", FLOWS, json.dumps(parameters), PREFECT_API_URL=url)
    assert done.returncode == 0, done.stderr
    assert parts(folder / "ahead") == parts(flow.workspace.run("parse").folder / parsing.STORE) != {}
    assert parts(tmp_path / "out") == local()

    with requests.Session() as http:
        http.trust_env = False
        state = http.get(f"{url}/flow_runs/{done.stdout.split()[-1]}").json()["state"]
        assert (state["type"], state["name"], "_rejects.jsonl" in state["message"]) == ("FAILED", "Rejects", True)
        shards = [f"tag 01.jsonl {number}" for number, _ in enumerate((tmp_path / "out").glob("part-*"), 1)]

        def completed():
            return {
                run["name"] for run in http.post(f"{url}/task_runs/filter").json() if run["state_type"] == "COMPLETED"
            }

        servers.until(lambda: completed() >= {"parse en 1", "parse es 1", *shards})
    server.kill()


@pytest.mark.parametrize("source", ["c/a.jsonl", "c", "c/*.jsonl", "*/a.json?", "**/a.jsonl"])
def test_an_input_on_s3_is_not_written_over(cli, s3, source):
    client, bucket = s3
    client.pipe(f"{bucket}/c/a.jsonl", content := b'{"text": "Calm."}\n')
    status, _, err = cli("convert", f"{bucket}/{source}", f"{bucket}/c/a.jsonl".replace("s3:", "s3a:"))
    assert (status, "would write over an input" in err, client.cat(f"{bucket}/c/a.jsonl")) == (1, True, content)
    assert cli("convert", f"{bucket}/{source}", f"{bucket}/b.jsonl")[0] == 0
    assert b"Calm." in client.cat(f"{bucket}/b.jsonl")
