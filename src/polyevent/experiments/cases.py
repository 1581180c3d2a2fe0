"""A sample of the triggers that only one of two variants gets right."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from polyevent.document import Span, Trigger
from polyevent.experiments.rows import Outcome
from polyevent.report.experiment_tables import CASES
from polyevent.scoring.pairing import Pair

MARGIN = 100  # characters on each side


def sample_cases(name: str, first: Outcome, second: Outcome, size: int) -> pa.Table:
    """Up to `size` cases for each language and each way round, from the first seed's models."""
    rows = []
    for lang in (lang for lang in first.languages if lang in second.languages):
        sides = [(outcome.variant.name, outcome.pairs(outcome.folds, lang)) for outcome in (first, second)]
        for (right, ours), (wrong, theirs) in (sides, sides[::-1]):
            cases = list(_disagreements(ours, theirs))
            chosen = random.Random(next(iter(first.by_seed))).sample(range(len(cases)), min(size, len(cases)))
            shared = {"experiment": name, "language": lang, "right": right, "wrong": wrong, "among": len(cases)}
            rows += [shared | cases[number] for number in sorted(chosen)]
    return pa.Table.from_pylist(rows, schema=CASES)


def _keys(triggers: Sequence[Trigger]) -> set[tuple[tuple[Span, ...], str]]:
    return {(trigger.spans, trigger.type) for trigger in triggers}


def _disagreements(ours: Sequence[Pair], theirs: Sequence[Pair]) -> Iterator[dict[str, Any]]:
    others = {pair.key: _keys(pair.predicted) for pair in theirs}
    for pair in (pair for pair in ours if pair.key in others):
        gold, found, other, text = _keys(pair.gold), _keys(pair.predicted), others[pair.key], pair.gold_document.text
        for error, keys in (("missed", (gold & found) - other), ("spurious", other - gold - found)):
            for spans, kind in sorted(keys):
                start, end = spans[0][0], spans[-1][1]
                yield {
                    "error": error,
                    "type": kind,
                    "doc_id": pair.key[1],
                    "start": start,
                    "end": end,
                    "before": text[max(start - MARGIN, 0) : start],
                    "trigger": text[start:end],
                    "after": text[end : end + MARGIN],
                }
