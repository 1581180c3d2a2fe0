"""Asking things of `dvc_process`."""

import json
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, NamedTuple

from polyevent.workspace.children import started
from polyevent.workspace.output import failure, lines, relay

GRAPH = "dvc.yaml"


class Stage(NamedTuple):
    """Paths are relative to the workspace."""

    name: str
    file: str
    folder: str
    upstream: list[str]
    outputs: list[str]
    frozen: bool


class Dvc:
    """The process starts when it is first needed, and again after it is lost. It works in the current folder."""

    def __init__(self) -> None:
        self._mark, self._stack, self._turn = secrets.token_hex(), ExitStack(), threading.Lock()
        self._process: Popen[bytes] | None = None

    def close(self) -> None:
        self._process = None
        self._stack.close()

    def plan(self) -> list[Stage]:
        return [Stage(**own) for own in self.ask(f"reading {GRAPH}", "plan")]

    def ask(self, what: str, *request: object) -> Any:
        """DVC's output is passed on. If it fails, the error says that `what` did."""
        answers: list[dict[str, Any]] = []
        with self._turn:
            command = [sys.executable, "-P", "-m", "polyevent.workspace.dvc_process", self._mark]
            process = self._process = self._process or self._stack.enter_context(started(command, stdin=PIPE))
            assert process.stdin is not None
            try:
                with suppress(BrokenPipeError):  # it has died: its output and status tell why
                    process.stdin.write(f"{json.dumps([str(Path.cwd()), *request])}\n".encode())
                output = relay(self._until_answered(process, answers))
            finally:
                if not answers:
                    self.close()
        if not (answers and "result" in answers[0]):
            raise failure(what, output, process.returncode or 1)
        return answers[0]["result"]

    def _until_answered(self, process: "Popen[bytes]", answers: list[dict[str, Any]]) -> Iterator[str]:
        assert process.stdout is not None
        for line in lines(process.stdout):
            if line.startswith(self._mark):
                answers.append(json.loads(line.removeprefix(self._mark)))
                return
            yield line
