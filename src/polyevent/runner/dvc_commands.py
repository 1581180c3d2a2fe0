"""DVC's command line."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from polyevent.runner.output import lines, process_error, relay
from polyevent.runner.processes import environment, start_process
from polyevent.stages.harness.dvc_file import OUTPUT_KINDS, listed_paths, read_pipeline

# A stage that has just trained for an hour must not fail because `dvc status` holds the lock.
DVC = [sys.executable, "-P", "-m", "dvc", "--wait-for-lock"]
# Advice that DVC would repeat after every stage.
HINT = re.compile(r"To (track the changes|enable auto staging)|\s*(git add|dvc config core.autostage) |Use `dvc push`")


def ask_dvc(*arguments: str, folder: Path | None = None) -> str:
    done = subprocess.run([*DVC, *arguments], cwd=folder, env=environment(), capture_output=True, encoding="utf-8")
    if done.returncode:
        raise process_error(f"`dvc {arguments[0]}`", done.stderr, done.returncode)
    return done.stdout


def execute(command: list[str], what: str, folder: Path | None = None) -> None:
    """Its output is passed on. If it fails, the error says that `what` did."""
    with start_process(command, folder) as process:
        assert process.stdout is not None
        output = relay(line for line in lines(process.stdout) if not HINT.match(line))
        if status := process.wait():
            raise process_error(what, output, status)


def stale_stages(*stages: str) -> set[str]:
    return set(json.loads(ask_dvc("status", "--json", "--", *stages)))


class DvcStage(NamedTuple):
    """One of the workspace's `dvc.yaml`. A path may hold `*` where that file has a `${...}`."""

    upstream: list[str]
    folder: str
    outputs: list[str]
    frozen: bool


def ordered_stages() -> dict[str, DvcStage]:
    """In the file's order, but each after those that it depends on. A `foreach` gives several."""
    graph, entries, stages = dag(), read_pipeline()["stages"], dict[str, DvcStage]()

    def add(name: str) -> None:
        if name in stages or (entry := entries.get(name.partition("@")[0])) is None:
            return
        for other in graph[name]:
            add(other)
        entry = entry.get("do", entry)
        folder = entry.get("wdir", ".")
        outputs = [_pattern(folder / path) for path in listed_paths(entry, *OUTPUT_KINDS)]
        stages[name] = DvcStage(graph[name], _pattern(folder), outputs, entry.get("frozen") is True)

    for key in entries:
        for name in graph:
            if name.partition("@")[0] == key:
                add(name)
    return stages


def _pattern(path: Path | str) -> str:
    return os.path.relpath(re.sub(r"\$\{.*?\}", "*", str(path)))


def dag(*options: str) -> dict[str, list[str]]:
    """Each stage that DVC knows, or with `--outs` each output, and those that it depends on."""
    graph: dict[str, list[str]] = {}
    for first, second in re.findall(r'^"(.+?)"(?: -> "(.+)")?;$', ask_dvc("dag", "--dot", *options), re.MULTILINE):
        graph.setdefault(first, [])
        if second:
            graph.setdefault(second, []).append(first)
    return graph
