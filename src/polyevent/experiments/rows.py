"""From each variant's predictions to the rows of the table."""

import statistics
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from polyevent.document import Document
from polyevent.experiments import results
from polyevent.experiments.declaration import Declaration
from polyevent.experiments.results import Figure, Result
from polyevent.experiments.variants import Variant
from polyevent.io.files import read_json
from polyevent.report.experiment_tables import F1, RESULTS
from polyevent.scoring.comparison import pooled_p_value
from polyevent.scoring.counts import Array, total
from polyevent.scoring.exact import count_by_type
from polyevent.scoring.pairing import Pair, pair_documents

Row = dict[str, Any]


class Outcome:
    """One variant's results: for each seed, one for each fold."""

    def __init__(self, variant: Variant, by_seed: dict[int, list[Result]]) -> None:
        self.variant, self.by_seed = variant, by_seed
        self.folds = next(iter(by_seed.values()))
        self.languages = list(dict.fromkeys(lang for fold in self.folds for lang in fold.about["languages"]))
        self._counts: dict[str, tuple[list[str], dict[str | None, Array]]] = {}

    def pairs(self, folds: list[Result], lang: str) -> list[Pair]:
        """Gold and predicted documents. Each is in one fold."""

        def documents(name: str) -> list[Document]:
            return [document for fold in folds for document in fold.documents(name, lang)]

        return pair_documents(documents(results.GOLD), documents(results.PREDICTED), allow_missing=False)

    def counts(self, lang: str, by_type: bool) -> tuple[list[str], dict[str | None, Array]]:
        """The documents' ids, and Counts by seed and document: for all types together, as None, and for each."""
        if lang not in self._counts:
            seeds = [self.pairs(folds, lang) for folds in self.by_seed.values()]
            tallies = [count_by_type(pairs) for pairs in seeds]
            nothing = np.zeros((len(seeds[0]), 3))
            counts: dict[str | None, Array] = {None: np.stack([sum(tally.values(), nothing) for tally in tallies])}
            for name in sorted({name for tally in tallies for name in tally}) if by_type else ():
                counts[name] = np.stack([tally.get(name, nothing) for tally in tallies])
            self._counts[lang] = [pair.key[1] for pair in seeds[0]], counts
        return self._counts[lang]

    def about(self, lang: str) -> list[dict[str, Any]]:
        return [fold.about["languages"][lang] for fold in self.folds if lang in fold.about["languages"]]

    def figures(self, measure: str, lang: str) -> dict[str, list[list[Figure]]]:
        """By name, for each seed and fold."""
        found: dict[str, dict[int, list[Figure]]] = {}
        for seed, folds in self.by_seed.items():
            for figure in (Figure(*row) for fold in folds for row in read_json(fold.measure_path(measure))):
                if figure.language == lang:
                    found.setdefault(figure.measure, {}).setdefault(seed, []).append(figure)
        return {name: list(by_seed.values()) for name, by_seed in found.items()}


def tabulate(name: str, declaration: Declaration, split: str, outcomes: Mapping[str, Outcome]) -> pa.Table:
    rows: dict[tuple[str | None, ...], Row] = {}
    for outcome in outcomes.values():
        variant = outcome.variant
        shared = {
            "experiment": name,
            "title": declaration.title or name,
            "variant": variant.name,
            "series": None if variant.x is None else variant.group,
            "x": variant.x,
            "x_label": variant.x_label,
            "seeds": list(outcome.by_seed),
        }
        for lang in outcome.languages:
            extra = list(_extra_rows(outcome, lang, declaration))
            notes = [*_notes(outcome, outcomes, lang), *(row["note"] for row in extra if not row["values"])]
            scores = _score_rows(outcome, outcomes.get(variant.baseline or ""), lang, declaration.types, notes)
            for row in (*(row | {"split": split} for row in scores), *(row for row in extra if row["values"])):
                values = row["values"]
                row |= {"mean": statistics.fmean(values), "spread": statistics.stdev(values) if values[1:] else None}
                rows[variant.name, lang, row["measure"], row.get("type")] = shared | {"language": lang} | row
    for (variant_name, *rest), row in rows.items():
        if baseline := rows.get((outcomes[variant_name or ""].variant.baseline, *rest)):
            row |= {"baseline": baseline["variant"], "gain": row["mean"] - baseline["mean"]}
    return pa.Table.from_pylist(list(rows.values()), schema=RESULTS)


def _notes(outcome: Outcome, outcomes: Mapping[str, Outcome], lang: str) -> list[str | None]:
    twin = next(other for other in outcomes.values() if other.folds[0].folder == outcome.folds[0].folder)
    same = None if twin is outcome else f"The same params as {twin.variant.name} in this workspace"
    return [outcome.variant.note, same, outcome.folds[0].about["note"], outcome.about(lang)[0]["note"]]


def _score_rows(
    outcome: Outcome, baseline: Outcome | None, lang: str, by_type: bool, notes: list[str | None]
) -> Iterator[Row]:
    ids, counts = outcome.counts(lang, by_type)
    other_ids, others = baseline.counts(lang, by_type) if baseline and lang in baseline.languages else (ids, {})
    if others and (ids != other_ids or not np.array_equal(counts[None][0, :, 2], others[None][0, :, 2])):
        others, notes = {}, [*notes, "Its gold data is not the baseline's, so the gain is not tested"]
    for kind, by_seed in counts.items():
        totals = [total(seed) for seed in by_seed]
        p = pooled_p_value(by_seed, others[kind]) if kind in others else None
        row = {"measure": F1, "values": [seed.f1 for seed in totals], "gold_count": totals[0].gold}
        if kind is None:
            yield row | {"p": p, "paper": outcome.variant.paper, "note": "; ".join(filter(None, notes)) or None}
            for measure in ("precision", "recall"):
                yield row | {"measure": measure, "values": [getattr(seed, measure) for seed in totals]}
        else:
            learnt = statistics.fmean(fold["training"].get(kind, 0) for fold in outcome.about(lang))
            yield row | {"p": p, "type": kind, "training_count": round(learnt)}


def _extra_rows(outcome: Outcome, lang: str, declaration: Declaration) -> Iterator[Row]:
    """A measure that could not be taken has no values, and a note that says why."""
    for measure in declaration.measures:
        for name, seeds in outcome.figures(measure, lang).items():
            taken = ([fold.value for fold in folds if fold.value is not None] for folds in seeds)
            values = [statistics.fmean(per_fold) for per_fold in taken if per_fold]
            yield {"measure": name, "values": values, "gold_count": seeds[0][0].words, "note": seeds[0][0].note}
