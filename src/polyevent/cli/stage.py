"""`polyevent stage NAME`."""

import argparse
import fcntl
import importlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from polyevent.compute.processor import spin_briefly
from polyevent.errors import PolyeventError
from polyevent.methods import ALL_STAGES
from polyevent.stages import FIRST, modules_of

log = logging.getLogger(__name__)

LOCKS = Path(".dvc/tmp")  # which git ignores, and an experiment's workspace does not share
ENCODER_STAGES = ("expand", "embed", "train")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help=", ".join([FIRST, *ALL_STAGES]))


def run(args: argparse.Namespace) -> None:
    from polyevent.params import PARAMS, Params, read_params, validated
    from polyevent.stages import fingerprint
    from polyevent.stages.harness.params_check import check_pipeline, is_outdated

    content = read_params()
    if is_outdated():
        raise PolyeventError("dvc.yaml: written for an earlier version. Run `polyevent init --upgrade`.")
    check_pipeline(content.get("method"))
    params = validated(Params, content)
    modules = {FIRST: fingerprint.__name__} | modules_of(params.method)
    if args.name not in modules:
        raise PolyeventError(f"{PARAMS}: method {params.method} has no stage {args.name}. It has {', '.join(modules)}.")
    if params.method == "encoder" and args.name in ENCODER_STAGES:
        spin_briefly()
    with _stage_lock(args.name), nullcontext() if args.name == FIRST else fingerprint.watch_inputs(args.name, params):
        importlib.import_module(modules[args.name]).run(params)


@contextmanager
def _stage_lock(stage: str) -> Iterator[None]:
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
