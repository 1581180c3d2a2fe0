"""Making a workspace, and the names that its flows and tasks may use."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from polyevent.workspace.running import figures, reproduce, stage_names, summary

if TYPE_CHECKING:
    from polyevent.experiments.running import Experiment

__all__ = ["experiments", "figures", "reproduce", "stage_names", "summary"]


def experiments(
    name: str,
    seeds: int | None = None,
    folds: int | None = None,
    split: str | None = None,
    settings: Sequence[str] = (),
) -> "Iterator[Experiment]":
    """The experiments whose scores `name` needs, and then itself. Finish each before taking the next."""
    from polyevent.experiments.planning import Options, planned

    return planned(name, Options(seeds, folds, split, tuple(settings)))
