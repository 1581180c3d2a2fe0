"""A stage's figures as Markdown. Every text stands in a code span or block, where nothing is markup."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from polyevent.report.terminal import printable
from polyevent.runner.output import is_transient
from polyevent.workspace.running import figures

Row = dict[str, Any]
KEYS = {"score": ("model", "language"), "align": ("language",)}  # what the outer levels of a stage's metrics are


def artifact_key(name: str) -> str:
    """Prefect allows only lower-case ASCII letters, digits and hyphens."""
    return re.sub("[^a-z0-9]+", "-", name.lower())


def describe(stage: str, error: Exception | None = None) -> str:
    """Empty if there is nothing to show. After an error, figures that an earlier run may have left are not shown."""
    found = figures(stage)
    gate = found.get("gate", {})
    checks = [_check(check) for check in gate.get("checks", ())]
    failed = [check for check in checks if check["result"] != "passed"]
    if error:
        message = textwrap.indent("\n".join(map(printable, str(error).splitlines())), "    ")
        checks = checks if failed and not is_transient(error) else []
        sections = {"Failed": message, "Gate": table(sorted(checks, key=lambda check: check not in failed))}
    else:
        sections = {
            "Warnings": table([{"warning": warning} for warning in gate.get("warnings", ())]),
            "Figures": table(list(_rows(found.get("metrics", []), KEYS.get(stage, ())))),
            "Skipped": table([{"reason": reason, "count": n} for reason, n in gate.get("skipped", {}).items()]),
            "Gate": table(checks),
        }
    return "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items() if text)


def _check(check: Row) -> Row:
    columns = [", ".join(v) if isinstance(v, list) else v for key, v in check.items() if key.startswith("column")]
    return {
        "result": "passed" if check["passed"] else "FAILED",
        "table": check["table"],
        "columns": ", ".join(columns),
        "expectation": check["expectation"],
    }


def _rows(metrics: Any, keys: Sequence[str]) -> Iterator[Row]:
    if keys:
        for name, inner in metrics.items() if metrics else ():
            yield from ({keys[0]: name} | row for row in _rows(inner, keys[1:]))
    else:
        yield from map(_flat, metrics if isinstance(metrics, list) else [metrics])


def _flat(row: Row) -> Row:
    flat: Row = {}
    for key, value in row.items():
        flat |= {f"{key} {inner}": item for inner, item in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"
    if value is None or not (text := printable(str(value)).strip()):
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    text = re.sub(r"(\\*)\|", r"\1\1\\|", text)  # an odd number of backslashes, so that the cell goes on
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def table(rows: Sequence[Row]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[*map(_cell, names)], ["---"] * len(names), *([_cell(row.get(name)) for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) if rows else ""
