"""The event nugget metric of TAC KBP, as version 1.8 of the official scorer computes it."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from polyevent.corpora.schemas import type_key
from polyevent.corpora.standoff import merge_spans
from polyevent.document import Trigger
from polyevent.scoring.counts import Tally
from polyevent.scoring.event_types import counts_by_type, type_names
from polyevent.scoring.pairing import Pair

log = logging.getLogger(__name__)

_VIEWS = ("span", "type", "realis", "type+realis")


def count_nuggets(pairs: Sequence[Pair]) -> Tally:
    names = type_names(pairs)
    counts: list[float] = []
    by_type: list[dict[str, float]] = [defaultdict(float) for _ in _VIEWS]
    for pair in pairs:
        gold, predicted = pair.gold, pair.predicted
        correct = [0.0] * len(_VIEWS)
        # For each trigger, a bit for each view in which it is already matched.
        gold_taken, predicted_taken = [0] * len(gold), [0] * len(predicted)
        # Ties go to the earlier prediction, then to the earlier gold trigger.
        for loss, p, g in sorted(_overlaps(gold, predicted)):
            wanted, found = gold[g], predicted[p]
            same_type = names[wanted.type] == names[found.type]
            same_realis = wanted.realis is None or type_key(wanted.realis) == type_key(found.realis or "")
            agreed = 1 | same_type << 1 | same_realis << 2 | (same_type and same_realis) << 3
            won = agreed & ~(gold_taken[g] | predicted_taken[p])
            gold_taken[g] |= won
            predicted_taken[p] |= won
            for view in range(len(_VIEWS)):
                if won >> view & 1:
                    correct[view] -= loss
                    by_type[view][names[wanted.type]] -= loss
        counts += *correct, len(predicted) if gold else 0, len(gold)

    _warn_of_leniency(pairs)
    rows = np.array(counts).reshape(len(pairs), -1)
    predicted_types = [names[trigger.type] for pair in pairs for trigger in pair.predicted]
    gold_types = [names[trigger.type] for pair in pairs for trigger in pair.gold]
    return Tally(
        {view: rows[:, [column, -2, -1]] for column, view in enumerate(_VIEWS)},
        *(counts_by_type(by_type[_VIEWS.index(view)], predicted_types, gold_types) for view in ("type", "type+realis")),
    )


def _warn_of_leniency(pairs: Sequence[Pair]) -> None:
    """Say where the official scorer's rules flatter a system."""
    if ignored := sum(len(pair.predicted) for pair in pairs if not pair.gold):
        log.warning(
            "predictions in documents with no gold trigger: %d. As in the official nugget scorer, they lower only "
            "the per-type precision; the exact metric counts them everywhere",
            ignored,
        )
    if unknown := sum(trigger.realis is None for pair in pairs for trigger in pair.gold):
        log.warning("gold triggers with no realis: %d. As in the official nugget scorer, any realis matches", unknown)


def _overlaps(gold: Sequence[Trigger], predicted: Sequence[Trigger]) -> Iterator[tuple[float, int, int]]:
    """Minus the Dice coefficient, the prediction and the gold trigger, for every pair that overlaps."""
    sizes = [0] * len(gold), [0] * len(predicted)
    shared: dict[tuple[int, int], int] = defaultdict(int)
    ranges = [
        (start, end, side, index)
        for side, triggers in enumerate((gold, predicted))
        for index, trigger in enumerate(triggers)
        for start, end in (merge_spans(trigger.fragments) if trigger.fragments else trigger.spans)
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
