"""The `tag` flow on one machine, under Prefect's temporary server."""

import functools
import json
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest


@pytest.fixture
def start_flow(toy, servers, fast, tmp_path):
    def start(**parameters):
        parameters |= {"model": str(fast), "output": str(tmp_path / "out")}
        command = [sys.executable, "-m", "flows.tag", json.dumps(parameters)]
        return subprocess.Popen(command, cwd=toy().folder, env=servers.variables, stderr=subprocess.PIPE, text=True)

    return start


class BusyHandler(SimpleHTTPRequestHandler):
    def send_head(self):
        return self.send_error(503) if self.server.busy else super().send_head()


def test_the_threshold_keeps_the_triggers_that_reach_it(start_flow, news, tmp_path):
    news.add_unseen_forms()
    scores = sorted(trigger[-1] for *_, triggers in news.expected() for trigger in triggers)
    threshold = (scores[0] + scores[-1]) / 2
    with start_flow(source=str(news.folder), threshold=threshold) as flow:
        log = flow.stderr.read()
    assert flow.returncode == 0, log
    kept = sorted(trigger[-1] for *_, triggers in news.rows(tmp_path / "out") for trigger in triggers)
    assert kept == [score for score in scores if score >= threshold] != scores


def test_the_task_is_retried_after_a_busy_server(start_flow, news, tmp_path):
    (news.folder / "02.jsonl").unlink()
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(BusyHandler, directory=news.folder)) as server:
        server.busy, log = True, ""
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with start_flow(source=f"http://127.0.0.1:{server.server_port}/01.jsonl") as flow:
            for line in flow.stderr:
                log += line
                server.busy = "Retry 1/3" not in log
        server.shutdown()
    assert (flow.returncode, server.busy) == (0, False), log
    assert news.rows(tmp_path / "out") == news.expected()


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.txt", "Ella murió.\n\nJosé murió.\n", {"lines": True}, ["Ella murió.", "José murió."]),
        ("a.csv", "title,body\nMurió,Fue hoy.\n", {"text_column": ["title", "body"]}, ["Murió\n\nFue hoy."]),
    ],
)
def test_lines_and_several_text_columns_are_read(start_flow, tmp_path, name, content, options, texts):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with start_flow(source=str(tmp_path / name), **options) as flow:
        log = flow.stderr.read()
    assert flow.returncode == 0, log
    assert sorted(pd.read_parquet(tmp_path / "out").text) == texts
