"""`polyevent run`: launches the workspace's own flow, without importing it."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from polyevent.errors import PolyeventError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Needs no Prefect server. With PREFECT_API_URL set, the run shows on that one."


def run(args: argparse.Namespace) -> None:
    from polyevent.params import load_params
    from polyevent.stages import layout
    from polyevent.stages.code import PACKAGE
    from polyevent.workspace.checking import check_params

    check_params(load_params())
    if (layout.LINKS / "ingest" / "code" / "errors.py").resolve() != PACKAGE / "errors.py":
        shutil.rmtree(layout.LINKS, ignore_errors=True)  # they lead to another installation
    launch("pipeline")


def launch(flow: str, *arguments: str) -> None:
    """Become the process that runs `flows/FLOW.py`."""
    from polyevent.workspace.running import environment

    if not (path := Path("flows", f"{flow}.py")).exists():
        raise PolyeventError(f"{path}: not found. Restore it with `polyevent init --upgrade`.")
    home = {"PREFECT_HOME": str(Path(".prefect").resolve())}
    os.execve(sys.executable, [sys.executable, "-m", f"flows.{flow}", *arguments], home | environment())
