"""A run's results as a few lines of text."""

from pathlib import Path
from typing import Any

from polyevent.io.files import read_json
from polyevent.report.terminal import printable

AMPLE_WORDS = 100_000
FEW_DOCUMENTS = 20  # too few for a bootstrap interval to be trusted


def describe_scores(reports: Path) -> str:
    summary, scores = read_json(reports / "summary.json"), read_json(reports / "scores.json")
    source, f1 = summary["source"], summary["heldout_source_f1"]
    lines = [f"{source}: no labelled document was held out." if f1 is None else f"{source} held out: F1 {f1:.1f}"]
    for lang, about in summary["languages"].items():
        measured = {model: by_language[lang] for model, by_language in scores.items() if lang in by_language}
        for model, figures in measured.items():
            note = f" ({about['note']})" if about["note"] else ""
            lines.append(
                f"{lang} {summary['split']}, {model} model: F1 {figures['f1']:.1f} (95% interval "
                f"{figures['interval']['low']:.1f} to {figures['interval']['high']:.1f}), "
                f"precision {figures['precision']:.1f}, recall {figures['recall']:.1f}{note}"
            )
            if details := figures.get("details_f1"):
                lines.append(
                    f"  F1 with its own triggers: {'; '.join(f'{name} {f1:.1f}' for name, f1 in details.items())}"
                )
        if not measured:
            lines.append(f"{lang}: accuracy was not measured, since it has no {summary['split']} labels.")
            if (rate := about["triggers_per_10000_characters"]) is not None:
                source_rate = summary["source_triggers_per_10000_characters"]
                beside = "" if source_rate is None else f"; the source's labels have {source_rate}"
                lines[-1] += f" It gets {rate} triggers in 10,000 characters{beside}."
        if "agreement_f1" in about:
            lines.append(
                _describe_agreement(lang, measured, about["agreement_f1"], summary["unlabelled_words"].get(lang, 0))
            )
    lines += _describe_gain(summary["gain"], summary["split"]) if "gain" in summary else []
    lines += ["", *map(printable, summary["few_labels"])] if "few_labels" in summary else []
    return "\n".join(lines)


def _describe_gain(gain: dict[str, Any], split: str) -> list[str]:
    labels = f"Labelled documents went from {gain['labelled_before']:,} to {gain['labelled']:,}."
    if not gain["languages"]:
        return [
            f"{labels} What that gained was not measured, since no {split} text with events was tagged by both models. "
            "Set a random sample aside with `polyevent review --sample 100`, and label it."
        ]
    lines = [f"{labels} The accurate model before and after:"]
    for lang, row in gain["languages"].items():
        lines.append(
            f"  {lang}, on {row['documents']:,} {split} documents: F1 {row['before']:.1f}, then {row['after']:.1f}. "
            f"The gain is {row['after'] - row['before']:+.1f} (95% interval {row['low']:+.1f} to {row['high']:+.1f})"
            + (", which may be chance." if row["low"] <= 0 <= row["high"] or row["documents"] < FEW_DOCUMENTS else ".")
        )
    return lines


def _describe_agreement(lang: str, measured: dict[str, Any], agreement: float, words: int) -> str:
    line = f"{lang}: the fast model agrees with the accurate one at F1 {agreement:.1f}"
    if measured:
        gap = measured["accurate"]["f1"] - measured["fast"]["f1"]
        line += f", and is {abs(gap):.1f} F1 {'behind' if gap >= 0 else 'ahead of'} it"
    else:
        line += " on the text that taught it, and will agree less on new text"
    advice = " More unlabelled text would bring it closer." if words < AMPLE_WORDS else ""
    return f"{line}. It was taught on {words:,} unlabelled words.{advice}"


def describe_examples(reports: Path) -> str:
    languages = read_json(reports / "summary.json")["languages"]
    return "\n".join(f"{lang}: {example}" for lang, about in languages.items() for example in about["examples"])
