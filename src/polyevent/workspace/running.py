"""Running a workspace's stages through DVC, which alone decides what is stale."""

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.io.files import read_json
from polyevent.io.locks import hold_lock
from polyevent.params import load_params
from polyevent.report.summary import describe_examples, describe_scores
from polyevent.runner.dvc_commands import DVC, execute, ordered_stages, stale_stages
from polyevent.runner.output import log_line
from polyevent.stages import FIRST
from polyevent.stages.harness import layout
from polyevent.stages.harness.dvc_file import PIPELINE, read_pipeline

METRICS = {"align": "alignment.json", "train": "training.json", "distil": "distil.json", "score": "scores.json"}
LOCK = Path(".polyevent/run.lock")
OVERRIDDEN = Path(".polyevent/overridden/last")  # leads to the workspace of the last run with overrides


class PipelineRun:
    """One pass over the stages of the current folder."""

    def __init__(self, overridden: bool) -> None:
        self.overridden, self.stages = overridden, ordered_stages()
        self._done, self._started = set[str](), set[str]()
        self._stale: set[str] | None = None

    def reproduce(self, name: str) -> None:
        stage, what = self.stages.get(name), f"stage {name}"
        if stage and stage.frozen and self.overridden:  # DVC expects its outputs to be there
            execute([*DVC, "checkout", "--force", "--", name], what)
        alone = stage is not None and self._done.issuperset(stage.upstream)
        if alone and name != FIRST and self._is_fresh(name):
            log_line(f"Stage '{name}' didn't change, skipping")
        else:
            self._started.add(name)
            execute([*DVC, "repro", *["--single-item"] * alone, "--", name], what)
        self._done.add(name)

    def _is_fresh(self, name: str) -> bool:
        """DVC takes a second to start, so it is asked about all the stages at once, when the first has run."""
        if name in self._done or (self._started - {FIRST}) & {name, *self.stages[name].upstream}:
            return False
        if self._stale is None:
            self._stale = stale_stages()
        return name not in self._stale


_run: ContextVar[PipelineRun | None] = ContextVar("run", default=None)


@contextlib.contextmanager
def opened(settings: Sequence[str] | str = ()) -> Iterator[list[str]]:
    """Wait for the workspace to be free, hold it, and give its stages in an order in which they can run.

    With KEY=VALUE `settings`, the block runs in another folder, and this one stays as it is.
    """
    if not PIPELINE.exists():
        raise PolyeventError(f"{PIPELINE}: not found. Run this in a workspace, or make one with `polyevent init DIR`.")
    if _run.get():
        raise PolyeventError("this run has opened the workspace already, and would wait for itself. Open it once.")
    with contextlib.ExitStack() as stack:
        if settings:
            from polyevent.workspace.overrides import params_with_overrides, prepare_workspace  # slow to import

            params_with_overrides(settings)  # a mistake need not wait its turn
        stack.enter_context(_holding_workspace())
        if settings:
            stack.enter_context(contextlib.chdir(prepare_workspace(params_with_overrides(settings), OVERRIDDEN)))
        run = PipelineRun(bool(settings))
        stack.callback(_run.reset, _run.set(run))
        yield list(run.stages)


@contextlib.contextmanager
def current_run() -> Iterator[PipelineRun]:
    """The run that is open, or else one for this block alone."""
    with contextlib.nullcontext() if _run.get() else opened():
        run = _run.get()
        assert run is not None
        yield run


def is_up_to_date() -> bool:
    """Whether a run would find nothing to do. Any fault is left for that run to report."""
    from polyevent.stages import fingerprint  # which the flows' own processes do not need

    if not Path("dvc.lock").exists():
        return False
    with contextlib.suppress(PolyeventError), _holding_workspace():
        if FIRST in stage_names():
            fingerprint.run(load_params())
        return stale_stages() <= {FIRST}
    return False


def _holding_workspace() -> contextlib.AbstractContextManager[object]:
    return hold_lock(LOCK, lambda: log_line("Waiting for another run in this workspace to end."))


def stage_names() -> list[str]:
    """The stages of the workspace's `dvc.yaml`, the user's own among them, as they are written."""
    return list(read_pipeline()["stages"])


def reproduce(stage: str) -> None:
    """Bring one stage up to date, with those before it. A failure raises its message."""
    with current_run() as run:
        run.reproduce(stage)


def figures(stage: str) -> dict[str, Any]:
    """What a finished stage measured, and what its gate checked and skipped."""
    paths = {"gate": layout.REPORTS / "gates" / f"{stage}.json"}
    if stage in METRICS:
        paths["metrics"] = layout.REPORTS / METRICS[stage]
    return {name: read_json(path) for name, path in paths.items() if path.exists()}


def summary() -> str:
    """The last run's scores, and a few tagged passages."""
    run = _run.get()
    parts = [describe_scores(layout.REPORTS), describe_examples(layout.REPORTS)]
    if run and run.overridden:
        parts.append(f"This run had overrides, so its models and reports are in {OVERRIDDEN}.")
    return "\n\n".join(parts)
