"""Making a workspace, and the names that its flows and tasks may use."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from polyevent.runner.output import is_transient, output_to
from polyevent.workspace.artifacts import artifact_key, describe
from polyevent.workspace.running import figures, listed, opened, reproduce, stage_names, summary

if TYPE_CHECKING:
    from polyevent.experiments.running import Experiment
    from polyevent.workspace.publishing import Publication

__all__ = [
    "artifact_key",
    "describe",
    "experiments",
    "figures",
    "is_transient",
    "opened",
    "output_to",
    "publication",
    "reproduce",
    "stage_names",
    "summary",
]


def experiments(
    name: str,
    seeds: int | None = None,
    folds: int | None = None,
    split: str | None = None,
    settings: Sequence[str] | str = (),
) -> "Iterator[Experiment]":
    """The experiments whose scores `name` needs, and then itself. Finish each before taking the next."""
    from polyevent.experiments.planning import Options, planned

    return planned(name, Options(seeds, folds, split, tuple(listed(settings))))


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
