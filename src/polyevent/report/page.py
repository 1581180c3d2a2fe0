"""The report: what it holds, and the page and figures made from that."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polyevent.document import Document
from polyevent.report.charts import Chart, Point, chart
from polyevent.report.coverage import Coverage
from polyevent.report.curve_remarks import curve_remark
from polyevent.report.error_analysis import ErrorAnalysis
from polyevent.report.experiments import ExperimentSection
from polyevent.report.figures import CaptionedTable, Column, save_latex, save_svg
from polyevent.report.marking import marked
from polyevent.report.outcomes import KINDS
from polyevent.report.rendering import render
from polyevent.report.type_colours import type_styles

CURVES = {"loss": "Training loss", "heldout_f1": "Held-out F1"}
RATES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
PAGE_DOCUMENTS = 1200  # the most tagged documents in the page. The languages and models share these equally


@dataclass
class LanguageResults:
    """Each dict is by model."""

    note: str | None = None
    scored_types: list[str] | None = None  # where its gold data has only some
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    accuracy: dict[str, ErrorAnalysis] = field(default_factory=dict)
    unscored: dict[str, list[Document]] = field(default_factory=dict)  # tagged, with no gold data
    agreement: float | None = None  # the F1 of one model's triggers against the other's, where both are unscored

    @property
    def types(self) -> list[str]:
        """The commonest in the gold data first."""
        gold = {
            name: figures["gold"] for accuracy in self.accuracy.values() for name, figures in accuracy.types.items()
        }
        return sorted(gold, key=lambda name: (-gold[name], name))


@dataclass
class Report:
    card: Mapping[str, Any]  # the accurate model's
    summary: Mapping[str, Any]
    languages: dict[str, LanguageResults]
    curves: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by model
    thresholds: list[dict[str, Any]] = field(default_factory=list)  # the curve of a model that has no epochs
    translation: dict[str, Any] | None = None
    trees: bool = True  # whether the source was parsed
    alignment: dict[str, dict[str, Any]] = field(default_factory=dict)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    experiments: list[ExperimentSection] = field(default_factory=list)
    gates: dict[str, dict[str, Any]] = field(default_factory=dict)  # by stage


def render_page(report: Report) -> str:
    languages = report.languages.items()
    errors = [(lang, model, analysis.errors) for lang, about in languages for model, analysis in about.accuracy.items()]
    limit = max(PAGE_DOCUMENTS // max(sum(len(about.unscored) for _, about in languages), 1), 1)
    tagged = [
        (lang, model, [(d.id, [t.type for t in d.triggers or ()], str(marked(d))) for d in documents[:limit]])
        for lang, about in languages
        for model, documents in about.unscored.items()
    ]
    counts = [
        (lang, model, name, figures["gold"], figures["predicted"], figures["correct"])
        for lang, about in languages
        for model, analysis in about.accuracy.items()
        for name, figures in analysis.types.items()
    ]
    tagged_types = sorted({name for *_, documents in tagged for _, names, _ in documents for name in names})
    return render(
        "report.html",
        **vars(report),
        data={
            "errors": errors,
            "counts": counts,
            "tagged": tagged,
            "tagged_types": tagged_types,
            "translation": report.translation,
        },
        styles=type_styles([*report.card["types"], *tagged_types, *_source_types(report)]),
        training=_training_figures(report),
        remarks=_curve_remarks(report),
        tagged_limit=limit,
        kinds=KINDS,
        margins=_gold_totals,
        source_types=_source_types(report),
    )


def save_figures(report: Report, folder: Path) -> None:
    """NAME.svg and NAME.tex for each experiment, and this run's figures in `run/`."""
    (folder / "run").mkdir(parents=True)
    for experiment in report.experiments:
        save_svg(experiment.charts, folder / f"{experiment.name}.svg")
        save_latex(experiment.title, experiment.tables + experiment.type_tables, folder / f"{experiment.name}.tex")
    save_svg([each for charts, _ in _training_figures(report) for each in charts], folder / "run" / "training.svg")
    scores = {
        f"{lang}, {model}": figures
        for lang, about in report.languages.items()
        for model, figures in about.scores.items()
    }
    if scores:
        bars = {name: Point(None, s["f1"], s["interval"]["low"], s["interval"]["high"]) for name, s in scores.items()}
        columns = [
            Column("Language, model", list(scores), numeric=False),
            *(Column(title, [f"{s[key]:.1f}" for s in scores.values()]) for key, title in RATES.items()),
            Column("F1's 95% interval", [f"{bar.low:.1f} to {bar.high:.1f}" for bar in bars.values()]),
        ]
        save_svg([chart("F1, with its 95% interval", {k: [bar] for k, bar in bars.items()})], folder / "run/scores.svg")
        save_latex(
            "Scores", [CaptionedTable(f"{report.summary['split']} split.", columns)], folder / "run" / "scores.tex"
        )


def _training_figures(report: Report) -> list[tuple[list[Chart], CaptionedTable]]:
    """Each curve's charts, and its figures for those who cannot see them."""
    found = []
    for model, rows in report.curves.items():
        charts = [
            chart(f"{title}, {model} model", {"": points}, "epoch")
            for key, title in CURVES.items()
            if (points := [Point(row["epoch"], row[key]) for row in rows if row.get(key) is not None])
        ]
        found.append((charts, _curve_table(f"The {model} model, by epoch.", rows, {"epoch": "Epoch", **CURVES})))
    if rows := report.thresholds:
        series = {title: [Point(row["threshold"], row[key]) for row in rows] for key, title in RATES.items()}
        table = _curve_table("Held-out scores, by threshold.", rows, {"threshold": "Threshold", **RATES})
        found.append(([chart("Held-out scores", series, "threshold")], table))
    return [(charts, table) for charts, table in found if charts]


def _curve_remarks(report: Report) -> list[str]:
    saved_f1 = report.summary.get("heldout_source_f1")
    # With nothing held out, the curves' F1 measures nothing.
    unmeasured = {"heldout_f1": None} if saved_f1 is None and "heldout_source_f1" in report.summary else {}
    remarks = (
        curve_remark(
            model, [row | unmeasured for row in rows], report.card["method"], saved_f1 if model == "accurate" else None
        )
        for model, rows in report.curves.items()
    )
    return [remark for remark in remarks if remark]


def _source_types(report: Report) -> list[str]:
    sentences = report.translation["sentences"] if report.translation else ()
    return sorted({name for sentence in sentences for names in sentence["types"] for name in names})


def _curve_table(caption: str, rows: list[dict[str, Any]], titles: dict[str, str]) -> CaptionedTable:
    cells = {key: ["" if row.get(key) is None else f"{row[key]:.4g}" for row in rows] for key in titles}
    return CaptionedTable(caption, [Column(title, cells[key]) for key, title in titles.items()])


def _gold_totals(confusions: Counter[tuple[str | None, str | None]]) -> Counter[str | None]:
    """Each gold type's total, which its row is shaded by."""
    totals: Counter[str | None] = Counter()
    for (gold, _), count in confusions.items():
        totals[gold] += count
    return totals
