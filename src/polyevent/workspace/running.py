"""Running a workspace's stages through DVC, which alone decides what is stale."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.files import open_text, read_json
from polyevent.report.summary import describe_examples, describe_scores
from polyevent.stages import layout

METRICS = {"align": "alignment.json", "train": "training.json", "score": "scores.json"}
ERROR_MARKS = ("polyevent: error: ", "ERROR: ")
KEPT_BYTES = 1 << 16


def environment() -> dict[str, str]:
    """This installation's commands first on the path, and no analytics."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    quiet = {"DO_NOT_TRACK": "1", "DVC_NO_ANALYTICS": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    return {**os.environ, **quiet, "PATH": path}


def stage_names() -> list[str]:
    """The stages of the workspace's `dvc.yaml`, the user's own among them."""
    from polyevent.params import parse_yaml

    with open_text(Path("dvc.yaml")) as stream:
        return list(parse_yaml(stream.read(), "dvc.yaml")["stages"])


def reproduce(stage: str) -> None:
    """Bring one stage up to date. Its output goes to standard error, and a failure raises its message."""
    execute([sys.executable, "-m", "dvc", "repro", "--", stage], f"stage {stage}")


def execute(command: list[str], what: str, folder: Path | None = None) -> None:
    tail, pipe = b"", subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, env=environment(), stdout=pipe, stderr=subprocess.STDOUT) as process:
        assert process.stdout is not None
        while chunk := os.read(process.stdout.fileno(), KEPT_BYTES):
            os.write(2, chunk)
            tail = (tail + chunk)[-KEPT_BYTES:]
    if process.returncode:
        output = tail.decode(errors="replace")
        reasons = (output.partition(mark)[2].partition("\nERROR: ")[0].strip() for mark in ERROR_MARKS)
        raise PolyeventError(f"{what} failed: {next(filter(None, reasons), f'status {process.returncode}')}")


def figures(stage: str) -> dict[str, Any]:
    """What a finished stage measured, and what its gate checked and skipped."""
    paths = {"gate": layout.REPORTS / "gates" / f"{stage}.json"}
    if stage in METRICS:
        paths["metrics"] = layout.REPORTS / METRICS[stage]
    return {name: read_json(path) for name, path in paths.items() if path.exists()}


def summary() -> str:
    """The last run's scores, and a few tagged passages."""
    return f"{describe_scores(layout.REPORTS)}\n\n{describe_examples(layout.REPORTS)}"
