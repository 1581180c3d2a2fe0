"""The API that a workspace's flows and tasks use. The modules here also create, upgrade and publish a workspace."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from polyevent.errors import PolyeventError
from polyevent.params import as_list
from polyevent.runner.output import is_transient, output_to
from polyevent.workspace.artifacts import artifact_key, describe
from polyevent.workspace.running import figures, is_up_to_date, opened, reproduce, stage_names, summary

if TYPE_CHECKING:
    from polyevent.experiments.running import Experiment
    from polyevent.workspace.publishing import Publication

__all__ = [
    "artifact_key",
    "describe",
    "experiments",
    "figures",
    "is_transient",
    "is_up_to_date",
    "opened",
    "output_to",
    "publication",
    "reproduce",
    "run_flow",
    "stage_names",
    "summary",
]


def run_flow(flow: Callable[..., object]) -> None:
    """Run a flow as a script, with any parameters as JSON in the first argument. Print its result or its error."""
    try:
        print(flow(**json.loads(sys.argv[1]) if sys.argv[1:] else {}))
    except PolyeventError as error:
        print(f"polyevent: error: {error}", file=sys.stderr)
        sys.exit(error.status)


def experiments(
    name: str,
    seeds: int | None = None,
    folds: int | None = None,
    split: str | None = None,
    settings: Sequence[str] | str = (),
) -> "Iterator[Experiment]":
    """The experiments whose scores `name` needs, and then itself. Finish each before taking the next."""
    from polyevent.experiments.planning import RunOptions, planned

    return planned(name, RunOptions(seeds, folds, split, tuple(as_list(settings))))


def publication(
    publish_to: str | None = None,
    min_f1: float | Mapping[str, float] | None = None,
    measure: str | None = None,
    models: Sequence[str] | str = (),
    settings: Sequence[str] | str = (),
) -> "Publication | None":
    """Checks what is asked for, if anything is. Call the result's `publish()` when the stages have run."""
    if not (publish_to or min_f1 is not None or measure or models):
        return None
    from polyevent.workspace.publishing import Publication

    return Publication(publish_to, min_f1, measure, models, settings)
