"""From an experiment's name and options to the experiments to run, in order."""

from collections.abc import Iterator
from typing import NamedTuple

from polyevent.errors import PolyeventError, error_prefix
from polyevent.experiments.declaration import MAX_FOLDS, MAX_SEEDS, Declaration, find
from polyevent.experiments.preflight import check_method
from polyevent.experiments.running import Experiment
from polyevent.experiments.variants import Ranking, Variant, expand
from polyevent.params import load_params, read_params


class RunOptions(NamedTuple):
    seeds: int | None = None
    folds: int | None = None
    split: str | None = None
    settings: tuple[str, ...] = ()

    def for_earlier(self) -> "RunOptions":
        """An experiment that gives another its order keeps its own split, so that test data chooses nothing."""
        return RunOptions(self.seeds, None, None, self.settings)


class Draft(NamedTuple):
    name: str
    declaration: Declaration
    variants: list[Variant]


def _earlier(declaration: Declaration) -> list[str]:
    return list(dict.fromkeys(entry.cumulative.order for entry in declaration.variants.values() if entry.cumulative))


def _with_options(declaration: Declaration, options: RunOptions) -> Declaration:
    for key, value, low, high in (("seeds", options.seeds, 1, MAX_SEEDS), ("folds", options.folds, 3, MAX_FOLDS)):
        if value is not None and not low <= value <= high:
            raise PolyeventError(f"--{key} is {value}. Give {low} to {high}.")
    if options.split not in (None, "dev", "test"):
        raise PolyeventError(f"--split is {options.split!r}. Give dev or test.")
    if options.split and (options.folds or declaration.folds):
        raise PolyeventError("--split does not go with folds, which score every labelled document. Leave it out.")
    given = {"seeds": options.seeds, "folds": options.folds, "split": options.split}
    return declaration.model_copy(update={key: value for key, value in given.items() if value})


def draft(wanted: str, options: RunOptions, ranking: Ranking | None = None, within: tuple[str, ...] = ()) -> Draft:
    """The checked variants. Without `ranking`, other experiments' variants are taken in their declared order."""
    params = load_params()
    name, declaration = find(wanted, params)
    with error_prefix(f"experiment {name}: "):
        if name in within:
            raise PolyeventError("it takes its order from itself. Name another experiment in cumulative.order.")
        if ranking is None:
            ranking = {
                other: draft(other, options.for_earlier(), None, (*within, name)).variants
                for other in _earlier(declaration)
            }
        check_method(params, [declaration.changes, *(entry.changes for entry in declaration.variants.values())])
        variants = expand(declaration, read_params(), options.settings, ranking)
        check_method(params, [variant.content for variant in variants])
        names = [variant.name for variant in variants]
        for other in declaration.cases.between if declaration.cases else ():
            if other not in names:
                raise PolyeventError(f"cases.between names {other!r}, not a variant. Choose from: {'; '.join(names)}.")
        return Draft(name, _with_options(declaration, options), variants)


def planned(wanted: str, options: RunOptions) -> Iterator[Experiment]:
    plan = draft(wanted, options)
    if others := _earlier(plan.declaration):
        with error_prefix(f"experiment {plan.name}: "), Experiment(*plan):
            pass  # refused now, rather than after the others have run
        ranking = {}
        for other in others:
            for earlier in planned(other, options.for_earlier()):
                yield earlier
                ranking[other] = earlier.ranking()
        plan = draft(wanted, options, ranking)
    with error_prefix(f"experiment {plan.name}: "), Experiment(*plan) as experiment:
        yield experiment
