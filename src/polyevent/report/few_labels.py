"""What a run with few labels tells its user: how far its scores can be trusted, and what to do next."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from scipy.stats import binomtest

from polyevent.corpora.ingest.scarcity import are_few, trigger_counts
from polyevent.document import Document

MOSTLY = 0.8
REVIEW = "polyevent review --model models/accurate YOUR_TEXT -n 100"


def few_labels_advice(
    train: Sequence[Document],
    heldout: Sequence[Document],
    corpus_card: Mapping[str, Any],
    heldout_f1: float,
    unmeasured: Collection[str],
) -> list[str]:
    """Paragraphs, or none if labels are ample. `unmeasured` are the languages to be tagged that have no gold data."""
    labelled, scarce = [*train, *heldout], corpus_card.get("scarce_types", [])
    counts = trigger_counts(labelled, corpus_card.get("kept_types", ()))
    if not (scarce or (counts and are_few(counts))):
        return []
    advice = []
    if counts and are_few(counts):
        advice.append(f"Labels are few: {_counted(counts.total(), 'trigger')} of {_counted(len(counts), 'type')}.")
        advice += _heldout_advice(labelled, heldout, heldout_f1)
    if rare := [name for name in scarce if not (counts[name] and are_few(counts))]:
        advice.append(
            f"These types rest on their keywords, and the held-out F1 says little of them: {', '.join(rare)}."
        )
    if scarce:
        advice.append(
            "The model also learnt from model-labelled sentences. Read their trigger words in reports/expansion.json. "
            "If a type lacks words, give it keywords in ingest.types. If a word is wrong, add sentences that have it "
            "and leave it unlabelled."
        )
    if unmeasured:
        advice.append(
            f"Nothing here measures real text in {', '.join(unmeasured)}. Next, run `{REVIEW} --sample 100 -o "
            "review/NAME.json`. Correct the passages, label the random sample, and put the exports in the folder that "
            "ingest.reviewed names."
        )
    else:
        advice.append(
            f"Go by the scores on gold data, and their intervals. Next, run `{REVIEW} -o review/NAME.json`, correct "
            "the passages, and put the export in the folder that ingest.reviewed names."
        )
    return advice


def _heldout_advice(labelled: Sequence[Document], heldout: Sequence[Document], f1: float) -> list[str]:
    if not (triggers := trigger_counts(heldout).total()):
        return ["No trigger was held out, so there is no held-out F1 to go by."]
    low, high = binomtest(round(triggers * f1 / 100), triggers).proportion_ci(method="wilson")
    advice = (
        f"Do not rely on the held-out F1 of {f1:.0f}. It rests on {_counted(triggers, 'trigger')}, so on text like "
        f"your examples it could be anywhere from about {100 * low:.0f} to {100 * high:.0f}."
    )
    if (share := sum(bool(document.triggers) for document in labelled) / len(labelled)) >= MOSTLY:
        advice += (
            f" And {share:.0%} of your examples have an event, while most real sentences have none, so expect more "
            "false triggers on real text."
        )
    return [advice]


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
