"""What became of each trigger: found, or an error of some kind."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from polyevent.document import Document, Span, Trigger
from polyevent.languages import UNSPACED
from polyevent.report.marking import Highlight, marked
from polyevent.scoring.pairing import Pair

CORRECT, MISSED, SPURIOUS = "correct", "missed", "spurious"
WRONG_TYPE, WRONG_SPAN, WRONG_BOTH = "wrong type", "wrong span", "wrong span and type"
KINDS = (MISSED, SPURIOUS, WRONG_TYPE, WRONG_SPAN, WRONG_BOTH)
MARGIN, UNSPACED_MARGIN = 100, 40  # characters either side of an error


class TriggerOutcome(NamedTuple):
    kind: str
    gold: Trigger | None
    predicted: Trigger | None

    @property
    def triggers(self) -> list[Trigger]:
        return [trigger for trigger in (self.gold, self.predicted) if trigger]

    @property
    def span(self) -> Span:
        return min(t.start for t in self.triggers), max(t.end for t in self.triggers)

    def marks(self, faint: bool = False) -> list[Highlight]:
        sides = [(self.gold, "gold"), (self.predicted, "predicted")]
        shown = [(self.predicted, CORRECT)] if self.kind == CORRECT else sides
        return [Highlight(trigger, role, faint) for trigger, role in shown if trigger]


def outcomes_of(pair: Pair, names: Mapping[str, str]) -> list[TriggerOutcome]:
    """Each distinct trigger once, in the text's order. The closer kinds of match take their partners first."""

    def identity(trigger: Trigger) -> Hashable:
        return frozenset(trigger.spans), names[trigger.type]

    gold, predicted = (
        sorted({identity(t): t for t in side}.values(), key=lambda t: t.start) for side in (pair.gold, pair.predicted)
    )
    found: list[TriggerOutcome] = []
    for kind, same in (
        (CORRECT, identity),
        (WRONG_TYPE, lambda trigger: frozenset(trigger.spans)),
        (WRONG_SPAN, lambda trigger: names[trigger.type]),
        (WRONG_BOTH, lambda trigger: None),
    ):
        if gold and predicted:
            matches = _matches(gold, predicted, same, must_overlap=kind in (WRONG_SPAN, WRONG_BOTH))
            found += [TriggerOutcome(kind, gold[g], predicted[p]) for p, g in matches.items()]
            taken = set(matches.values())
            gold = [trigger for g, trigger in enumerate(gold) if g not in taken]
            predicted = [trigger for p, trigger in enumerate(predicted) if p not in matches]
    found += [TriggerOutcome(MISSED, t, None) for t in gold] + [TriggerOutcome(SPURIOUS, None, t) for t in predicted]
    return sorted(found, key=lambda outcome: outcome.span)


def _matches(
    gold: Sequence[Trigger], predicted: Sequence[Trigger], same: Callable[[Trigger], Hashable], must_overlap: bool
) -> dict[int, int]:
    """From predicted to gold positions, one to one. Both sides are in order of start."""
    starts, reach = [t.start for t in predicted], list(accumulate((t.end for t in predicted), max))
    matches: dict[int, int] = {}
    for g, wanted in enumerate(gold):
        for p in range(bisect_left(reach, wanted.start), bisect_right(starts, wanted.end)):
            overlaps = any(a < d and c < b for a, b in wanted.spans for c, d in predicted[p].spans)
            if p not in matches and same(wanted) == same(predicted[p]) and (overlaps or not must_overlap):
                matches[p] = g
                break
    return matches


def excerpts(document: Document, outcomes: Sequence[TriggerOutcome]) -> Iterator[tuple[TriggerOutcome, str]]:
    """Each error, with the text around it. The other triggers there are marked faintly."""
    spans = [outcome.span for outcome in outcomes]
    for outcome, span in zip(outcomes, spans, strict=True):
        if outcome.kind == CORRECT:
            continue
        start, end = _window(document.text, *span)
        near = range(bisect_left(spans, (start,)), bisect_left(spans, (end,)))
        others = [outcomes[n] for n in near if spans[n][1] <= end and outcomes[n] is not outcome]
        marks = outcome.marks() + [mark for other in others for mark in other.marks(faint=True)]
        yield outcome, str(marked(document, marks, (start, end), ellipses=True))


def _window(text: str, start: int, end: int) -> Span:
    """A margin either side, cut at a space where the script has them."""
    start, end = (min(max(edge, 0), len(text)) for edge in (start, end))  # a set-aside trigger may lie outside
    if UNSPACED.search(text, start, end):
        return max(start - UNSPACED_MARGIN, 0), min(end + UNSPACED_MARGIN, len(text))
    left, right = start - MARGIN, end + MARGIN
    return (
        0 if left <= 0 else max(text.find(" ", left, start) + 1, left),
        len(text) if right >= len(text) else (space if (space := text.rfind(" ", end, right)) >= 0 else right),
    )
