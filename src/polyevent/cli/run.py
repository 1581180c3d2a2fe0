"""`polyevent run`: launches the workspace's own flow, without importing it."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from polyevent.errors import PolyeventError

FLOW = Path("flows/pipeline.py")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Needs no Prefect server. With PREFECT_API_URL set, the run shows on that one."


def run(args: argparse.Namespace) -> None:
    from polyevent.params import load_params
    from polyevent.stages import layout
    from polyevent.stages.code import PACKAGE
    from polyevent.workspace.checking import check_params
    from polyevent.workspace.running import environment

    check_params(load_params())
    if not FLOW.exists():
        raise PolyeventError(f"{FLOW}: not found. Restore it with `polyevent init --upgrade`.")
    if (layout.LINKS / "ingest" / "code" / "errors.py").resolve() != PACKAGE / "errors.py":
        shutil.rmtree(layout.LINKS, ignore_errors=True)  # they lead to another installation
    home = {"PREFECT_HOME": str(Path(".prefect").resolve())}
    os.execve(sys.executable, [sys.executable, "-m", "flows.pipeline"], home | environment())
