"""`polyevent stage NAME`."""

import argparse
import fcntl
import importlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.stages import MAXENT_STAGES, STAGES, modules_of

log = logging.getLogger(__name__)

LOCKS = Path(".dvc/tmp")  # which git ignores, and an experiment's workspace does not share


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=list(dict.fromkeys(["link", *STAGES, *MAXENT_STAGES])))


def run(args: argparse.Namespace) -> None:
    from polyevent.params import PARAMS, Params, read_params, validated

    content = read_params()
    if args.name == "link":
        from polyevent.workspace.checking import check_pipeline

        check_pipeline(content.get("method"))
    params = validated(Params, content)
    modules = {"link": "polyevent.stages.link"} | modules_of(params.method)
    if args.name not in modules:
        raise PolyeventError(f"{PARAMS}: method {params.method} has no stage {args.name}. It has {', '.join(modules)}.")
    with _alone(args.name):
        importlib.import_module(modules[args.name]).run(params)


@contextmanager
def _alone(stage: str) -> Iterator[None]:
    """A stage outlives a killed DVC, which then starts it again. The older run must not be the last to write."""
    if not LOCKS.parent.is_dir():
        yield
        return
    LOCKS.mkdir(exist_ok=True)
    with (LOCKS / f"polyevent-{stage}.lock").open("ab") as lock:
        # Not `flock`, which forked workers would keep. A file system may have no locks.
        with suppress(OSError):
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                log.warning("Waiting for another `polyevent stage %s` in this workspace to end.", stage)
                fcntl.lockf(lock, fcntl.LOCK_EX)
        yield
