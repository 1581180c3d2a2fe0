"""The event nugget metric of TAC KBP, as version 1.8 of the official scorer computes it."""

import logging
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter

import numpy as np

from polyevent.corpora.schemas import type_key
from polyevent.document import Trigger
from polyevent.errors import PolyeventError
from polyevent.scoring.counts import Tally
from polyevent.scoring.pairing import Pair
from polyevent.scoring.spellings import counts_by_type, type_names

log = logging.getLogger(__name__)

Spans = Sequence[tuple[int, int]]
_VIEWS = ("span", "type", "realis", "type+realis")


def count_nuggets(pairs: Sequence[Pair], tokens: Mapping[str, Spans] | None) -> Tally:
    names, key = type_names(pairs), cache(type_key)
    counts: list[float] = []
    correct_by_type: dict[str, float] = defaultdict(float)
    for (_, id_), gold, predicted in pairs:
        if tokens is not None and id_ not in tokens:
            raise PolyeventError(f'document "{id_}" has no token table. Add {id_}.tab to the folder of tables.')
        table = None if tokens is None else tokens[id_]
        correct = [0.0] * len(_VIEWS)
        # For each trigger, a bit for each view in which it is already matched.
        gold_taken, predicted_taken = [0] * len(gold), [0] * len(predicted)
        # Ties go to the earlier prediction, then to the earlier gold trigger.
        for loss, p, g in sorted(_overlaps(_units(gold, table), _units(predicted, table))):
            wanted, found = gold[g], predicted[p]
            same_type = names[wanted.type] == names[found.type]
            same_realis = wanted.realis is None or key(wanted.realis) == key(found.realis or "")
            agreed = 1 | same_type << 1 | same_realis << 2 | (same_type and same_realis) << 3
            won = agreed & ~(gold_taken[g] | predicted_taken[p])
            gold_taken[g] |= won
            predicted_taken[p] |= won
            for view in range(len(_VIEWS)):
                if won >> view & 1:
                    correct[view] -= loss
            if won & 2:
                correct_by_type[names[wanted.type]] -= loss
        counts += *correct, len(predicted) if gold else 0, len(gold)

    _explain(pairs)
    rows = np.array(counts).reshape(len(pairs), -1)
    return Tally(
        {view: rows[:, [column, -2, -1]] for column, view in enumerate(_VIEWS)},
        counts_by_type(
            correct_by_type,
            (names[trigger.type] for pair in pairs for trigger in pair.predicted),
            (names[trigger.type] for pair in pairs for trigger in pair.gold),
        ),
    )


def _explain(pairs: Sequence[Pair]) -> None:
    """Say where the official scorer's rules flatter a system."""
    if ignored := sum(len(pair.predicted) for pair in pairs if not pair.gold):
        log.warning(
            "predictions in documents with no gold trigger: %d. As in the official nugget scorer, they lower only "
            "the per-type precision; the exact metric counts them everywhere",
            ignored,
        )
    if unknown := sum(trigger.realis is None for pair in pairs for trigger in pair.gold):
        log.warning("gold triggers with no realis: %d. As in the official nugget scorer, any realis matches", unknown)


def _units(triggers: Sequence[Trigger], table: Spans | None) -> list[Spans]:
    """Each trigger's characters, or the tokens that it touches, as ordered ranges that do not overlap."""
    if table is None:
        return [_merged(t.fragments) if t.fragments else t.spans for t in triggers]
    return [
        _merged(
            (bisect_right(table, start, key=itemgetter(1)), bisect_left(table, end, key=itemgetter(0)))
            for start, end in t.spans
        )
        for t in triggers
    ]


def _merged(spans: Iterable[tuple[int, int]]) -> Spans:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _overlaps(gold: Sequence[Spans], predicted: Sequence[Spans]) -> Iterator[tuple[float, int, int]]:
    """Minus the Dice coefficient, the prediction and the gold trigger, for every pair that overlaps."""
    sizes = [0] * len(gold), [0] * len(predicted)
    shared: dict[tuple[int, int], int] = defaultdict(int)
    ranges = [
        (start, end, side, index)
        for side, triggers in enumerate((gold, predicted))
        for index, spans in enumerate(triggers)
        for start, end in spans
        if start < end
    ]
    # One sweep from left to right meets only the pairs that overlap.
    begun: list[tuple[int, int, int]] = []
    for start, end, side, index in sorted(ranges):
        sizes[side][index] += end - start
        still_open = [(end, side, index)]
        for earlier in begun:
            other_end, other_side, other = earlier
            if other_end > start:
                still_open.append(earlier)
                if other_side != side:
                    shared[(index, other) if side else (other, index)] += min(end, other_end) - start
        begun = still_open
    return ((-2 * size / (sizes[1][p] + sizes[0][g]), p, g) for (p, g), size in shared.items())
