"""Child processes that end when their parent has had enough, or is killed, with all that they started."""

import os
import signal
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen, TimeoutExpired

GRACE_SECONDS = 10  # between SIGTERM and SIGKILL
# Leads the children's process group, and reads a pipe that closes only when the parent dies.
GUARD = ["sh", "-c", f"trap '' TERM; read line; kill -s TERM 0; sleep {GRACE_SECONDS}; kill -s KILL 0"]


def environment() -> dict[str, str]:
    """This installation's commands first on the path, and no analytics."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    quiet = {"DO_NOT_TRACK": "1", "DVC_NO_ANALYTICS": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    return {**os.environ, **quiet, "PATH": path}


@contextmanager
def start_process(command: list[str], folder: Path | None = None, stdin: int = DEVNULL) -> Iterator["Popen[bytes]"]:
    """The running command, with both of its outputs in `stdout`."""
    variables = environment() | {"PYTHONUNBUFFERED": "1"}
    with (
        Popen(GUARD, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0) as guard,
        Popen(
            command, 0, cwd=folder, env=variables, stdin=stdin, stdout=PIPE, stderr=STDOUT, process_group=guard.pid
        ) as process,
    ):
        try:
            yield process
        finally:
            try:
                os.killpg(guard.pid, signal.SIGTERM)
                with suppress(TimeoutExpired):
                    process.communicate(timeout=GRACE_SECONDS)
            finally:
                os.killpg(guard.pid, signal.SIGKILL)
