"""A run's results as a few lines of text."""

from pathlib import Path

from polyevent.files import read_json


def describe_scores(reports: Path) -> str:
    summary, scores = read_json(reports / "summary.json"), read_json(reports / "scores.json")
    lines = [f"{summary['source']} held out: F1 {summary['heldout_source_f1']:.1f}"]
    for model, by_language in scores.items():
        for lang, about in summary["languages"].items():
            if own := by_language.get(lang):
                note = f" ({about['note']})" if about["note"] else ""
                lines.append(
                    f"{lang} {summary['split']}, {model} model: F1 {own['f1']:.1f} (95% interval "
                    f"{own['interval']['low']:.1f} to {own['interval']['high']:.1f}), "
                    f"precision {own['precision']:.1f}, recall {own['recall']:.1f}{note}"
                )
                continue
            lines.append(f"{lang}: accuracy was not measured, since it has no {summary['split']} labels.")
            if (rate := about["triggers_per_10000_characters"]) is not None:
                source_rate = summary["source_triggers_per_10000_characters"]
                lines[-1] += f" It gets {rate} triggers in 10,000 characters; the source's labels have {source_rate}."
    return "\n".join(lines)


def describe_examples(reports: Path) -> str:
    languages = read_json(reports / "summary.json")["languages"]
    return "\n".join(f"{lang}: {example}" for lang, about in languages.items() for example in about["examples"])
