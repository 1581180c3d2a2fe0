"""DVC in a process of its own, which serves a whole run: starting it for each stage would cost a second each time.

Reads a JSON request from each line of standard input. After DVC's own output, it prints the mark that it was started
with, and the answer.
"""

import json
import logging
import os
import signal
import sys
from typing import Any

from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.stage import Stage


def plan(repo: Repo) -> list[dict[str, Any]]:
    """Every stage that DVC knows, after those that it depends on."""
    graph = get_active_graph(repo.index.graph)
    return [
        {
            "name": stage.addressing,
            "file": os.path.relpath(stage.path),
            "folder": os.path.relpath(stage.wdir),
            "upstream": [other.addressing for other in graph.successors(stage)],
            "outputs": [os.path.relpath(out.fs_path) for out in stage.outs],
            "frozen": bool(stage.frozen),
        }
        for stage in plan_repro(graph)
    ]


def reproduce(repo: Repo, stage: str, alone: bool) -> None:
    repo.reproduce(stage, single_item=alone)


def restore(repo: Repo, stage: str) -> None:
    repo.checkout(stage, force=True)


def is_stale(repo: Repo, stage: str) -> bool:
    return bool(repo.status([stage]))


def _hash_inputs_once() -> None:
    """DVC hashes a stage's inputs again when it ends, and so would credit it with an edit that it never saw."""
    save_deps = Stage.save_deps

    def once(stage: Stage, allow_missing: bool = False) -> None:
        if not (stage.cmd and getattr(stage, "inputs_hashed", False)):
            save_deps(stage, allow_missing)
            stage.inputs_hashed = True

    Stage.save_deps = once


def serve(mark: str) -> None:
    requests = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or a stage could read them
    signal.signal(signal.SIGTERM, lambda *_: None)  # the stage dies of it; DVC then frees its locks, and input ends
    _hash_inputs_once()
    for line in requests:
        folder, verb, *arguments = json.loads(line)
        os.chdir(folder)
        answer = {}
        try:
            # A stage that has just trained for an hour must not fail because `dvc status` holds the lock.
            with Repo(_wait_for_lock=True) as repo:
                repo.scm_context.quiet = True
                answer["result"] = VERBS[verb](repo, *arguments)
        except (DvcException, OSError):
            logging.getLogger("dvc").exception("")
        print(f"\n{mark}{json.dumps(answer)}", flush=True)


VERBS: dict[str, Any] = {verb.__name__: verb for verb in (plan, reproduce, restore, is_stale)}

if __name__ == "__main__":
    serve(sys.argv[1])
