"""`polyevent stage NAME`."""

import argparse
import importlib

from polyevent.stages import STAGES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=["link", *STAGES])


def run(args: argparse.Namespace) -> None:
    from polyevent.params import load_params

    params = load_params()
    importlib.import_module(f"polyevent.stages.{args.name}").run(params)
