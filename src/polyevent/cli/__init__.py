"""The `polyevent` command.

Each command is a module with `configure(parser)` and `run(args)`. Only the chosen command is imported, and it imports
heavy libraries inside `run`, so that help is quick.
"""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

from polyevent.cli.distributions import RUNTIME_COMMANDS, is_runtime_only, not_in_runtime
from polyevent.compute.gc_tuning import collect_seldom
from polyevent.errors import MAKE_ROOM, NO_ROOM, PolyeventError
from polyevent.io.overwriting import protecting_inputs

COMMANDS = {
    "init": "create a workspace",
    "run": "run the workspace's pipeline as a Prefect flow",
    "experiment": "compare variants of the workspace's params, as a Prefect flow",
    "tag": "find the event triggers in text",
    "serve": "answer requests to tag text, over HTTP",
    "review": "choose the passages that are most worth correcting",
    "export": "write an encoder model as a token classifier for Transformers",
    "score": "score predictions against gold labels",
    "compare": "test whether two systems' scores differ",
    "convert": "convert a corpus to another format",
    "align": "align two sets of word vectors with a dictionary",
    "inspect": "show what a corpus, table or model holds",
    "train-parser": "train Stanza models from treebanks",
    "stage": "run one stage, as dvc.yaml does",
}


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="polyevent", description="Cross-lingual event detection.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            if name not in RUNTIME_COMMANDS and is_runtime_only():
                raise not_in_runtime(f"`{name}` needs the libraries for training")
            module = importlib.import_module(f"polyevent.cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
            return command.parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)


def _run(argv: Sequence[str]) -> int:
    try:
        args = _parse(argv)
        with protecting_inputs(None):  # as from `>> input`
            return int(args.run(args) or 0)
    except ModuleNotFoundError as error:
        if is_runtime_only():
            raise not_in_runtime(f"this needs {error.name}") from error
        raise


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if argv is None:  # a process of its own
        collect_seldom()
    log, handler = logging.getLogger("polyevent"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (PolyeventError, OSError) as error:
        full = isinstance(error, OSError) and error.errno in NO_ROOM
        print(f"polyevent: error: {error}{f'. {MAKE_ROOM}' if full else ''}", file=sys.stderr)
        return error.status if isinstance(error, PolyeventError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(handler)
    return status
