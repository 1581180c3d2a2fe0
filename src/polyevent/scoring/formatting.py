"""Scores as plain-text tables."""

from collections.abc import Mapping
from typing import Any

from polyevent.scoring import arguments
from polyevent.text.tabulation import align_columns

_RATES = ("precision", "recall", "f1")
_HEADER = ("Precision", "Recall", "F1", "Correct", "Predicted", "Gold")
_VIEWS = {"span": "span", "type": "span, type", "realis": "span, realis", "type+realis": "span, type, realis"}
_VIEWS |= arguments.VIEWS


def format_scores(figures: Mapping[str, Any]) -> str:
    """What `polyevent score` prints, from `Scores.to_dict()` or the same object read back from JSON."""
    interval = figures["interval"]
    views = [
        (_VIEWS[view], *_cells(row), *(f"{row['macro'][rate]:.2f}" for rate in _RATES))
        for view, row in figures["views"].items()
    ]
    types = [("Type", figures["types"])]
    if figures.get("types_with_realis", figures["types"]) != figures["types"]:
        types.append(("Type, with realis", figures["types_with_realis"]))
    types += [
        (title, figures[key]) for key, title in (("roles", "Role"), ("attributes", "Attribute")) if key in figures
    ]
    blocks = [
        f"F1 {figures['f1']:.2f} ({interval['level']}% interval {interval['low']:.2f} to {interval['high']:.2f}), "
        f"precision {figures['precision']:.2f}, recall {figures['recall']:.2f}; documents: {figures['documents']:,}",
        align_columns([("Match on", *_HEADER, "Macro P", "Macro R", "Macro F1"), *views]),
        *(
            align_columns([(title, *_HEADER), *((name, *_cells(row)) for name, row in rows.items())])
            for title, rows in types
        ),
        figures["signature"],
    ]
    return "\n\n".join(blocks)


def format_comparison(figures: Mapping[str, Any]) -> str:
    """What `polyevent compare` prints, from `Comparison.to_dict()`."""
    verdict = "significant" if figures["significant"] else "not significant"
    views = [
        (
            _VIEWS[view],
            f"{row['a']['f1']:.2f}",
            f"{row['b']['f1']:.2f}",
            f"{row['difference']:+.2f}",
            f"{row['p_value']:.4f}",
        )
        for view, row in figures.get("views", {}).items()
    ]
    blocks = [
        align_columns([("System", *_HEADER), ("A", *_cells(figures["a"])), ("B", *_cells(figures["b"]))]),
        f"B - A = {figures['difference']:+.2f} F1, p = {figures['p_value']:.4f}: {verdict} at {figures['level']}; "
        f"documents: {figures['documents']:,}",
        *([align_columns([("Match on", "A's F1", "B's F1", "B - A", "p"), *views])] if views else []),
        figures["signature"],
    ]
    return "\n\n".join(blocks)


def _cells(row: Mapping[str, float]) -> list[str]:
    correct = f"{row['correct']:,.2f}".removesuffix(".00")
    return [*(f"{row[rate]:.2f}" for rate in _RATES), correct, f"{row['predicted']:,}", f"{row['gold']:,}"]
