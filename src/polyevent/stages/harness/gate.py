"""The Great Expectations suite that a stage's tables must pass before they are written."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig

from polyevent.errors import PolyeventError
from polyevent.io.files import write_json
from polyevent.stages.harness.layout import REPORTS

log = logging.getLogger(__name__)

ROWS_SHOWN = 5
FAULTS = {  # what a row that fails each expectation is
    "expect_column_values_to_not_be_null": "missing",
    "expect_column_values_to_be_unique": "repeated",
    "expect_compound_columns_to_be_unique": "repeated",
    "expect_column_pair_values_to_be_equal": "unequal",
}


@dataclass(frozen=True)
class Check:
    expectation: Any
    problem: str  # what a failure means, and the remedy


def not_empty(remedy: str) -> Check:
    return Check(gxe.ExpectTableRowCountToBeBetween(min_value=1), f"it has no rows. {remedy}")


def not_null(*columns: str) -> list[Check]:
    return [
        Check(gxe.ExpectColumnValuesToNotBeNull(column=name), f"{name} is missing in some rows.") for name in columns
    ]


def unique(*columns: str, problem: str) -> Check:
    if len(columns) == 1:
        return Check(gxe.ExpectColumnValuesToBeUnique(column=columns[0]), problem)
    return Check(gxe.ExpectCompoundColumnsToBeUnique(column_list=list(columns)), problem)


def one_of(column: str, values: list[Any], problem: str) -> list[Check]:
    """Nulls pass Great Expectations' own in-set check, so they are refused beside it."""
    return [*not_null(column), Check(gxe.ExpectColumnValuesToBeInSet(column=column, value_set=values), problem)]


def between(column: str, low: float | None, high: float | None, problem: str) -> list[Check]:
    bounds = gxe.ExpectColumnValuesToBeBetween(column=column, min_value=low, max_value=high)
    return [Check(gxe.ExpectColumnValuesToNotBeNull(column=column), problem), Check(bounds, problem)]


def equal(first: str, second: str, problem: str) -> Check:
    return Check(gxe.ExpectColumnPairValuesToBeEqual(column_A=first, column_B=second, ignore_row_if="neither"), problem)


class Gate:
    """One stage's checks and its counts of what was skipped, recorded in `reports/gates/<stage>.json`."""

    def __init__(self, stage: str) -> None:
        self.stage = stage
        self.skipped: Counter[str] = Counter()
        self._results: list[dict[str, Any]] = []
        self._findings: dict[str, list[str]] = {}  # each with its languages
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas(stage).add_dataframe_asset("table")
        self._batches = asset.add_batch_definition_whole_dataframe("whole")

    def check(self, table: str, frame: pd.DataFrame, *checks: Check | list[Check]) -> None:
        """Stop with the offending rows at the first check that `frame` fails."""
        flat = [check for group in checks for check in (group if isinstance(group, list) else [group])]
        for number, check in enumerate(flat):
            check.expectation.meta = {"number": number}
        suite = gx.ExpectationSuite(name=table, expectations=[check.expectation for check in flat])
        batch = self._batches.get_batch({"dataframe": frame.reset_index(drop=True)})
        results = batch.validate(suite, result_format="SUMMARY").results
        for result in sorted(results, key=lambda result: result.expectation_config.meta["number"]):
            config = result.expectation_config
            subject = {key: value for key, value in config.kwargs.items() if key.startswith("column")}
            outcome = {"passed": bool(result.success), **_measured(config, frame, result.result)}
            self._results.append({"table": table, "expectation": config.type, **subject, **outcome})
            if not result.success:
                self.record()
                raise PolyeventError(
                    f"{table}: {flat[config.meta['number']].problem}{_offenders(frame, result.result)}"
                )

    def warn(self, lang: str, finding: str) -> None:
        """Note a weakness that the pipeline works around. `record` reports it once, for all its languages."""
        self._findings.setdefault(finding, []).append(lang)

    def record(self) -> None:
        content = {"checks": self._results, "skipped": {reason: n for reason, n in sorted(self.skipped.items()) if n}}
        warnings = [f"{', '.join(languages)}: {finding}" for finding, languages in self._findings.items()]
        for warning in warnings:
            log.warning("%s", warning)
        write_json(content | ({"warnings": warnings} if warnings else {}), REPORTS / "gates" / f"{self.stage}.json")


def _measured(config: Any, frame: pd.DataFrame, result: dict[str, Any]) -> dict[str, str]:
    """What a check allows and what it found, in words."""
    settings, wrong = config.kwargs, result.get("unexpected_count", 0)
    rows = f"{len(frame):,} row{'' if len(frame) == 1 else 's'}"
    bounds = _range(settings.get("min_value"), settings.get("max_value"))
    match config.type:
        case "expect_table_row_count_to_be_between":
            expected, observed = f"a row count of {bounds}", rows
        case "expect_column_values_to_be_between":
            values = pd.to_numeric(frame[settings["column"]], errors="coerce").dropna()
            expected, observed = bounds, f"{_range(values.min(), values.max()) if len(values) else 'none'} in {rows}"
        case "expect_column_values_to_be_in_set":
            allowed = settings["value_set"]
            expected = f"always {allowed[0]}" if len(allowed) == 1 else f"one of {len(allowed):,} values"
            observed = f"{wrong:,} others in {rows}"
        case name:
            fault = FAULTS.get(name, "unexpected")
            expected, observed = f"none {fault}", f"{wrong:,} {fault} in {rows}"
    return {"expected": expected, "observed": observed}


def _range(low: float | None, high: float | None) -> str:
    first, last = (n if n is None else f"{n:,.0f}" if abs(n) >= 1000 else f"{n:.4g}" for n in (low, high))
    if first is None or last is None:
        return f"at most {last}" if first is None else f"at least {first}"
    return first if first == last else f"{first} to {last}"


def _offenders(frame: pd.DataFrame, result: dict[str, Any]) -> str:
    rows = result.get("partial_unexpected_index_list", [])[:ROWS_SHOWN]
    if not rows:
        return ""
    shown = frame.iloc[rows].to_string(index=False, max_colwidth=60)
    return f"\n{result['unexpected_count']:,} of {len(frame):,} rows, such as:\n{shown}"
