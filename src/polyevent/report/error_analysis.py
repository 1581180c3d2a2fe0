"""One model's results in one language: F1 by type with intervals, confusions, and errors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from polyevent.document import Document
from polyevent.report.outcomes import CORRECT, WRONG_TYPE, TriggerOutcome, excerpts, outcomes_of
from polyevent.scoring.counts import Array, total
from polyevent.scoring.event_types import type_names
from polyevent.scoring.exact import count_by_type
from polyevent.scoring.pairing import pair_documents
from polyevent.scoring.resampling import bootstrap_interval
from polyevent.scoring.scores import BOOTSTRAP_ROUNDS, SEED


class ErrorExample(NamedTuple):
    kind: str
    gold: str | None  # the types
    predicted: str | None
    words: str  # the gold trigger's, or else the prediction's
    predicted_words: str  # empty if nothing was predicted
    id: str
    misplaced: bool  # the gold trigger's offsets do not match its text
    html: str


@dataclass(frozen=True)
class ErrorAnalysis:
    types: dict[str, dict[str, Any]]  # figures as in scores.json
    confusions: Counter[tuple[str | None, str | None]]  # by gold and predicted type; None: no trigger on that span
    errors: list[ErrorExample]


def analyse_errors(gold: Sequence[Document], predicted: Sequence[Document]) -> ErrorAnalysis:
    pairs = pair_documents(gold, predicted, allow_missing=False)
    names = type_names(pairs)

    def types_of(outcome: TriggerOutcome) -> tuple[str | None, str | None]:
        wanted, found = (names[side.type] if side else None for side in (outcome.gold, outcome.predicted))
        return wanted, found

    confusions: Counter[tuple[str | None, str | None]] = Counter()
    errors = []
    for pair in pairs:
        document, outcomes = pair.gold_document, outcomes_of(pair, names)
        for outcome in outcomes:
            wanted, found = types_of(outcome)
            same_span = outcome.kind in (CORRECT, WRONG_TYPE)
            confusions.update([(wanted, found)] if same_span else [(wanted, None), (None, found)])
        aside = set(pair.gold[len(document.triggers or ()) :])
        errors += [
            ErrorExample(
                error.kind,
                *types_of(error),
                error.triggers[0].text,
                error.predicted.text if error.predicted else "",
                document.id,
                error.gold in aside,
                html,
            )
            for error, html in excerpts(document, outcomes)
        ]
    del confusions[None, None]
    return ErrorAnalysis(
        {name: _figures(rows) for name, rows in sorted(count_by_type(pairs).items())}, confusions, errors
    )


def _figures(rows: Array) -> dict[str, Any]:
    low, high = bootstrap_interval(rows, BOOTSTRAP_ROUNDS, SEED)
    return {**total(rows).to_dict(), "interval": {"low": low, "high": high}}
