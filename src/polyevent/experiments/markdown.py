"""An experiment's table as Markdown that also reads well in a terminal."""

import re
from collections.abc import Sequence
from typing import Any

from polyevent.report.experiment_tables import F1
from polyevent.report.terminal import printable

Row = dict[str, Any]


def describe(rows: Sequence[Row]) -> str:
    seeds = len(rows[0]["seeds"])
    blocks = [_plain(f"{rows[0]['title']} ({rows[0]['split']}, {seeds} seed{'s' * (seeds > 1)})")]
    notes = list(dict.fromkeys(row["note"] for row in rows if row["note"]))
    for lang in dict.fromkeys(row["language"] for row in rows):
        in_language = [row for row in rows if row["language"] == lang]
        blocks.append(_overall([row for row in in_language if row["type"] is None], lang, notes))
        if typed := [row for row in in_language if row["type"] is not None]:
            blocks.append(_by_type(typed, lang))
    blocks.append("\n".join(f"{number}. {_plain(note)}" for number, note in enumerate(notes, 1)))
    return "\n\n".join(filter(None, blocks))


def _plain(text: str) -> str:
    return re.sub(r"([\\|<\[*`])", r"\\\1", printable(text))


def _number(value: float | None, form: str = ".1f") -> str:
    return "" if value is None else format(value, form)


def _mean(row: Row) -> str:
    return _number(row["mean"]) + ("" if row["spread"] is None else f" ± {row['spread']:.1f}")


def _overall(rows: Sequence[Row], lang: str, notes: list[str]) -> str:
    lines: dict[str, dict[str, str]] = {}
    for row in rows:
        line = lines.setdefault(row["variant"], {lang: row["variant"]})
        line[row["measure"]] = _mean(row) if row["measure"] == F1 else _number(row["mean"])
        if row["measure"] == F1:
            line |= {"against": row["baseline"] or "", "gain": _number(row["gain"], "+.1f")}
            line |= {"p": _number(row["p"], ".4f"), "paper": _number(row["paper"])}
    for name, line in lines.items():
        marks = {notes.index(row["note"]) + 1 for row in rows if row["variant"] == name and row["note"]}
        line["notes"] = ", ".join(map(str, sorted(marks)))
    return _table(list(lines.values()), last="notes")


def _by_type(rows: Sequence[Row], lang: str) -> str:
    lines: dict[str, dict[str, str]] = {}
    for row in sorted(rows, key=lambda row: row["type"]):
        counts = {
            f"{lang} F1 by type": row["type"],
            "train": str(row["training_count"]),
            "gold": str(row["gold_count"]),
        }
        gain = "" if row["gain"] is None else f" ({row['gain']:+.1f})"
        lines.setdefault(row["type"], counts)[f"{row['variant']} "] = _number(row["mean"]) + gain
    return _table(list(lines.values()))


def _table(lines: Sequence[dict[str, str]], last: str = "") -> str:
    """Without its empty columns."""
    names = dict.fromkeys(name for line in lines for name in line)
    filled = [name for name in sorted(names, key=last.__eq__) if any(line.get(name) for line in lines)]
    cells = [[_plain(text) for text in row] for row in (filled, *([line.get(n, "") for n in filled] for line in lines))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
