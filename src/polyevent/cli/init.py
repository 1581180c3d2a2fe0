"""`polyevent init`."""

import argparse
import logging
from pathlib import Path

from polyevent.errors import PolyeventError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="with --upgrade, this folder by default")
    parser.add_argument("--recipe", type=str.lower, metavar="NAME", help="a ready configuration (default: sample)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as 'targets=[es,tr]'")
    parser.add_argument("--upgrade", action="store_true", help="refresh the workspace files that you have not edited")


def run(args: argparse.Namespace) -> None:
    from polyevent.workspace.laying import create, upgrade

    if args.upgrade and (args.recipe or args.set):
        raise PolyeventError("--upgrade leaves params.yaml alone, so it takes no --recipe or --set. Edit that file.")
    if args.upgrade:
        upgrade(args.folder or Path())
    elif args.folder is None:
        raise PolyeventError("no folder is named. Write `polyevent init DIR`.")
    else:
        create(args.folder, args.recipe or "sample", args.set)
        logging.getLogger(__name__).info("Made %s. There, read params.yaml and run `dvc repro`.", args.folder)
