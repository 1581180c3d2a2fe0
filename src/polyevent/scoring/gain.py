"""What the last labels gained: a model's predictions against those of the one that had fewer labels.

Predictions are kept by their model's number of labelled documents, since each training replaces the model.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyevent.corpora.formats.tabular.parquet import read_documents, write_documents
from polyevent.document import Document
from polyevent.scoring.event_types import keep_types
from polyevent.scoring.metrics import score
from polyevent.scoring.resampling import difference_interval
from polyevent.scoring.scores import SEED

HISTORY = Path(".polyevent/predictions")  # in a workspace
INHERITED = "inherited_from"  # in a card's data: the start model that learnt from it
ROUNDS = 2000


def labelled_count(data: Iterable[Mapping[str, Any]]) -> int:
    """From a card's data."""
    labelled = (row for row in data if row.get("role") in ("train", "heldout") and INHERITED not in row)
    return sum(row.get("documents", 0) for row in labelled)


def remember(predictions: Iterable[Document], model: str, labelled: int) -> None:
    """Add to what is kept of this model. Another model with as many labels is forgotten."""
    path = HISTORY / f"{labelled}.parquet"
    earlier = [d for d in read_documents(path) if d.fields.get("model") == model] if path.exists() else []
    by_text = {document.text: document for document in (*earlier, *predictions)}
    kept = (
        Document(str(n), d.text, d.lang, d.triggers, fields={"model": model}) for n, d in enumerate(by_text.values())
    )
    write_documents(list(kept), path)


def gain(
    gold: Sequence[Document],
    predictions: Sequence[Document],
    labelled: int,
    types: Mapping[str, Collection[str] | None],
) -> dict[str, Any] | None:
    """For each language, on the gold documents that both models tagged. None if no model had fewer labels.

    `types` are those that each language's gold data covers.
    """
    counts = (int(path.stem) for path in HISTORY.glob("*.parquet") if path.stem.isdecimal())
    if (before := max((count for count in counts if count < labelled), default=None)) is None:
        return None
    sides = [
        {d.text: d.triggers for d in side} for side in (read_documents(HISTORY / f"{before}.parquet"), predictions)
    ]
    languages = {}
    for lang, covered in types.items():
        shared = [d for d in gold if d.lang == lang and all(side.get(d.text) is not None for side in sides)]
        if any(document.triggers for document in shared):
            old, new = (
                score(shared, keep_types((replace(d, triggers=side[d.text]) for d in shared), covered))
                for side in sides
            )
            low, high = difference_interval(old.views["type"], new.views["type"], ROUNDS, SEED)
            languages[lang] = {"documents": len(shared), "before": old.f1, "after": new.f1, "low": low, "high": high}
    return {"labelled_before": before, "labelled": labelled, "languages": languages}
