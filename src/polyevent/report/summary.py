"""A run's results as a few lines of text."""

from pathlib import Path
from typing import Any

from polyevent.io.files import read_json

AMPLE_WORDS = 100_000


def describe_scores(reports: Path) -> str:
    summary, scores = read_json(reports / "summary.json"), read_json(reports / "scores.json")
    lines = [f"{summary['source']} held out: F1 {summary['heldout_source_f1']:.1f}"]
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
                lines[-1] += f" It gets {rate} triggers in 10,000 characters; the source's labels have {source_rate}."
        if "agreement_f1" in about:
            lines.append(
                _describe_agreement(lang, measured, about["agreement_f1"], summary["unlabelled_words"].get(lang, 0))
            )
    return "\n".join(lines)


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
