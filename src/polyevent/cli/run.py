"""`polyevent run`: launches the workspace's own flow, without importing it."""

import argparse
import json
import os
import sys
from pathlib import Path

from polyevent.errors import PolyeventError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], dest="settings", metavar="KEY=VALUE", help="a param for this run alone"
    )
    group = parser.add_argument_group("publishing")
    group.add_argument("--publish-to", metavar="DIR", help="a folder for numbered versions of the models")
    group.add_argument("--min-f1", metavar="F1", help="that they must reach, such as 55 or '{default: 55, ja: 40}'")
    group.add_argument("--measure", metavar="NAME", help="dev (default), or heldout for the source language's F1")
    group.add_argument("--models", nargs="+", default=[], metavar="NAME", help="accurate, fast or both (default)")
    parser.epilog = "Needs no Prefect server. With PREFECT_API_URL set, the run shows on that one."


def run(args: argparse.Namespace) -> None:
    from polyevent import workspace
    from polyevent.params import parse_yaml
    from polyevent.workspace.overrides import params_with_overrides

    given = {key: value for key in ("settings", "publish_to", "measure", "models") if (value := getattr(args, key))}
    if args.min_f1 is not None:
        given["min_f1"] = parse_yaml(args.min_f1, "--min-f1")
    params_with_overrides(args.settings)  # a mistake shows before Prefect starts
    workspace.publication(**given)
    launch("pipeline", *[json.dumps(given)] if given else [])


def launch(flow: str, *arguments: str) -> None:
    """Become the process that runs `flows/FLOW.py`."""
    from polyevent.runner.processes import environment

    if not (path := Path("flows", f"{flow}.py")).exists():
        raise PolyeventError(f"{path}: not found. Restore it with `polyevent init --upgrade`.")
    home = {"PREFECT_HOME": str(Path(".prefect").resolve())}
    command = [sys.executable, "-m", "polyevent.workspace", flow, *arguments]
    os.execve(sys.executable, command, home | environment())
