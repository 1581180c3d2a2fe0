"""Arguments and attributes. Each counts only under the right trigger: one with a gold trigger's span and type."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

import numpy as np

from polyevent.corpora.schemas import type_key
from polyevent.document import Argument, Trigger
from polyevent.scoring.counts import Array, Counts
from polyevent.scoring.pairing import Pair

VIEWS = {"arguments": "arguments, exact", "arguments_overlap": "arguments, overlap", "attributes": "attributes"}

Event = tuple[int, Trigger | None, Trigger | None]  # its document's row, and what gold and the predictions say of it
Table = dict[str, Counts]


class _Sums:
    """Counts for each document, and for each label under the first of its spellings."""

    def __init__(self, documents: int) -> None:
        self.rows = np.zeros((documents, 3))
        self._labels: dict[object, tuple[str, Array]] = {}

    def add(self, row: int, key: object, label: str, counts: Counts) -> None:
        self.rows[row] += counts
        self._labels.setdefault(key, (label, np.zeros(3)))[1][:] += counts

    def table(self) -> Table:
        return dict(sorted((label, Counts(*map(int, sums))) for label, sums in self._labels.values()))


def count_arguments_and_attributes(
    pairs: Sequence[Pair], scores_realis: bool
) -> tuple[dict[str, Array], dict[str, Table]]:
    """The views, and the tables by role and by attribute, for whatever both sides have.

    If the metric `scores_realis` itself, realis alone makes no view.
    """

    def both_have(test: Callable[[Trigger], object]) -> bool:
        return all(any(test(t) for pair in pairs for t in getattr(pair, side)) for side in ("predicted", "gold"))

    views: dict[str, Array] = {}
    tables = {}
    if both_have(lambda trigger: trigger.arguments is not None):
        exact, overlapping = _count_arguments(_events(pairs), len(pairs))
        views |= {"arguments": exact.rows, "arguments_overlap": overlapping}
        tables["roles"] = exact.table()
    if both_have(attrgetter("attributes" if scores_realis else "all_attributes")):
        attributes = _count_attributes(list(_events(pairs)), len(pairs))
        views["attributes"], tables["attributes"] = attributes.rows, attributes.table()
    return views, tables


def _events(pairs: Sequence[Pair]) -> Iterable[Event]:
    for row, pair in enumerate(pairs):
        gold, predicted = _by_span_and_type(pair.gold), _by_span_and_type(pair.predicted)
        yield from ((row, gold.get(key), predicted.get(key)) for key in gold | predicted)


def _by_span_and_type(triggers: Iterable[Trigger]) -> dict[object, Trigger]:
    repeats = defaultdict(list)
    for trigger in triggers:
        repeats[frozenset(trigger.spans), type_key(trigger.type)].append(trigger)
    return {key: first.merged(*rest) if rest else first for key, (first, *rest) in repeats.items()}


def _by_role(trigger: Trigger | None) -> dict[str, dict[object, Argument]]:
    roles: dict[str, dict[object, Argument]] = defaultdict(dict)
    for argument in (trigger.arguments or ()) if trigger else ():
        roles[type_key(argument.role)][argument.spans] = argument
    return roles


def _count_arguments(events: Iterable[Event], documents: int) -> tuple[_Sums, Array]:
    exact, overlapping = _Sums(documents), np.zeros((documents, 3))
    for row, gold, predicted in events:
        if gold and gold.arguments is None:  # not labelled, so a prediction is neither right nor wrong
            continue
        gold_roles, predicted_roles = _by_role(gold), _by_role(predicted)
        for role in gold_roles | predicted_roles:
            wanted, found = gold_roles[role], predicted_roles[role]
            name = next(iter((wanted or found).values())).role
            exact.add(row, role, name, Counts(len(wanted.keys() & found.keys()), len(found), len(wanted)))
            overlapping[row] += _overlaps(wanted.values(), found.values()), len(found), len(wanted)
    return exact, overlapping


def _overlaps(gold: Iterable[Argument], predicted: Iterable[Argument]) -> int:
    """The most pairs that share a character, one to one. For intervals, pairing those that end first is optimal."""
    free, count = sorted(gold, key=attrgetter("end")), 0
    for found in sorted(predicted, key=attrgetter("end")):
        if match := next((each for each in free if each.start < found.end and found.start < each.end), None):
            free.remove(match)
            count += 1
    return count


def _values(trigger: Trigger | None) -> dict[tuple[str, str], str]:
    """Values are compared with their signs, since a polarity may be + or -."""
    attributes = trigger.all_attributes if trigger else {}
    return {(type_key(name), value.casefold()): f"{name}={value}" for name, value in attributes.items()}


def _count_attributes(events: list[Event], documents: int) -> _Sums:
    """Only the attributes that the gold data has somewhere: of any other it says nothing."""
    names = {name for _, gold, _ in events for name, _ in _values(gold)}
    sums = _Sums(documents)
    for row, gold, predicted in events:
        wanted, found = _values(gold), _values(predicted)
        for key, label in (found | wanted).items():
            if key[0] in names:
                sums.add(row, key, label, Counts(key in wanted and key in found, key in found, key in wanted))
    return sums
