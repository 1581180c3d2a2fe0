"""Any experiment's results as tables and charts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.io.tables import read_table
from polyevent.report.charts import Chart, Point, chart
from polyevent.report.experiment_tables import CASES, F1, RESULTS, cases_path, results_path
from polyevent.report.figures import CaptionedTable, Column
from polyevent.report.marking import Highlight, marked
from polyevent.report.outcomes import MISSED

UNPLOTTED = ("precision", "recall")  # beside F1

Row = dict[str, Any]


@dataclass(frozen=True)
class ExperimentSection:
    name: str
    title: str
    charts: list[Chart]
    tables: list[CaptionedTable]
    type_tables: list[CaptionedTable]
    cases: list[list[Row]]  # by language and right variant, each with its `html`


def read_experiment(folder: Path, name: str) -> ExperimentSection:
    rows = _read(results_path(folder, name), RESULTS)
    overall = [row for row in rows if row["type"] is None]
    measured = [row for row in overall if _is_number(row["mean"]) and row["measure"] not in UNPLOTTED]
    by_type = sorted((row for row in rows if row["type"] is not None), key=lambda row: row["type"])
    path = cases_path(folder, name)
    cases = [row | {"html": _case_html(row)} for row in _read(path, CASES)] if path.exists() else []
    return ExperimentSection(
        name,
        (rows and rows[0]["title"]) or name,
        [each for group in _groups(measured, "measure", "language") for each in _charts(group)],
        list(map(_table, _groups(overall, "language"))),
        list(map(_table, _groups(by_type, "language"))),
        _groups(cases, "language", "right"),
    )


def _read(path: Path, schema: pa.Schema) -> list[Row]:
    table = read_table(path, schema)
    if missing := [name for name in schema.names if name not in table.column_names]:
        raise PolyeventError(f"{path}: has no column {missing[0]}. Run the experiment again, or remove the file.")
    return table.to_pylist()


def _groups(rows: Iterable[Row], *columns: str) -> list[list[Row]]:
    """In the order in which they first occur."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[column] for column in columns), []).append(row)
    return list(groups.values())


def _is_number(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _charts(rows: list[Row]) -> list[Chart]:
    """One for each quantity that x stands for, and the variants with no x are in them all."""
    levels = [row for row in rows if not _is_number(row["x"])]
    grids = _groups((row for row in rows if _is_number(row["x"])), "x_label")
    return [_chart(grid + levels) for grid in grids or [[]]]


def _chart(rows: list[Row]) -> Chart:
    series: dict[str, list[Point]] = {}
    for row in rows:
        x, mean = row["x"] if _is_number(row["x"]) else None, row["mean"]
        spread = row["spread"] if _is_number(row["spread"]) else 0
        name = row["variant"] if x is None else row["series"] or row["measure"]
        series.setdefault(name, []).append(Point(x, mean, mean - spread, mean + spread))
    return chart(f"{rows[0]['measure']}, {rows[0]['language']}", series, rows[0]["x_label"] or "", log=True)


def _table(rows: list[Row]) -> CaptionedTable:
    """A line for each variant and type, and a column for each measure. A column with nothing in it is left out."""
    lines = [{row["measure"]: row for row in group} for group in _groups(rows, "type", "variant")]
    measures = sorted(dict.fromkeys(row["measure"] for row in rows), key=lambda measure: measure != F1)

    def column(name: str, key: str, cell: Callable[[Any], str] | None = None) -> Column:
        """From a line's first measure."""
        values = [next(line[measure] for measure in measures if measure in line)[key] for line in lines]
        return Column(name, ["" if value is None else (cell or str)(value) for value in values], cell is not None)

    def means(measure: str) -> Column:
        name = measure.title() if measure in UNPLOTTED else measure
        return Column(name, [_mean(line[measure]) if measure in line else "" for line in lines])

    by_type = rows[0]["type"] is not None
    first = [line[measures[0]] for line in lines if measures[0] in line]
    baselines = list(dict.fromkeys(row["baseline"] for row in first if row["baseline"]))
    gains = [line.get(measures[0], {}).get("gain") for line in lines]
    notes = [dict.fromkeys(row["note"] for row in line.values() if row["note"]) for line in lines]
    columns = [
        column("Type", "type"),
        column("Variant", "variant"),
        *([column("In training", "training_count", "{:,}".format)] if by_type else []),
        *([column("Gold", "gold_count", "{:,}".format)] if by_type else []),
        means(measures[0]),
        Column("Gain", ["" if gain is None else f"{gain:+.1f}".replace("-", "−") for gain in gains]),
        column("p", "p", lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}"),
        *([column("Against", "baseline")] if len(baselines) > 1 else []),
        *map(means, measures[1:]),
        column("Paper's F1", "paper", "{:.1f}".format),
        Column("Note", ["; ".join(texts) for texts in notes], numeric=False),
    ]
    seeds = sorted({len(row["seeds"] or ()) for row in rows} - {0})
    about = [rows[0]["language"], *dict.fromkeys(row["split"] for row in rows if row["split"])]
    caption = ", ".join(about + ["by type"] * by_type) + "."
    if seeds and seeds[-1] > 1:
        caption += f" Mean ± standard deviation over {' or '.join(map(str, seeds))} seeds."
    elif seeds:
        caption += " One seed."
    if len(baselines) == 1:
        caption += f" Gains are against {baselines[0]}."
    if any(row["paper"] is not None for row in rows):
        caption += " The paper's figures are from its own corpus."
    return CaptionedTable(caption, [each for each in columns if any(each.cells)])


def _mean(row: Row) -> str:
    if not _is_number(row["mean"]):
        return ""
    return f"{row['mean']:.1f}" + (f" ± {row['spread']:.1f}" if _is_number(row["spread"]) else "")


def _case_html(row: Row) -> str:
    start, words = len(row["before"]), row["trigger"]
    role = "gold" if row["error"] == MISSED else "predicted"
    mark = Highlight(Trigger(start, start + len(words), words, row["type"]), role)
    return marked(Document(row["doc_id"], row["before"] + words + row["after"], row["language"]), [mark])
