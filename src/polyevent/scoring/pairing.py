"""Joining gold and predicted documents, and refusing those that do not belong together."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from polyevent.corpora.set_aside import gold_triggers, set_aside
from polyevent.document import Document, Trigger, with_ids
from polyevent.errors import PolyeventError

log = logging.getLogger(__name__)

Key = tuple[str | None, str]  # language and id


class Pair(NamedTuple):
    key: Key
    gold: Sequence[Trigger]
    predicted: Sequence[Trigger]
    gold_document: Document
    predicted_document: Document | None


def pair_documents(gold: Sequence[Document], predicted: Sequence[Document], allow_missing: bool) -> list[Pair]:
    """A pair for each gold document, in order."""
    by_language = any(document.lang for document in gold) and any(document.lang for document in predicted)
    wanted, found = _index(gold, "gold data", by_language), _index(predicted, "predictions", by_language)
    problems = [
        ("gold documents that are not labelled", [k for k, d in wanted.items() if d.triggers is None], "left out"),
        ("gold documents with no predictions", [k for k in wanted if k not in found], "counted as missed"),
        ("predicted documents that are not in the gold data", [k for k in found if k not in wanted], "left out"),
        (
            "predicted documents that are not labelled (one with no events has an empty list of triggers)",
            [k for k, d in found.items() if d.triggers is None],
            "counted as missed",
        ),
    ]
    messages = [(f"{what}: {_list_keys(keys)}", outcome) for what, keys, outcome in problems if keys]
    if messages and not allow_missing:
        raise PolyeventError(
            f"{'; '.join(message for message, _ in messages)}. Give both sides the same labelled documents, "
            "or pass --allow-missing (allow_missing=True) to score the labelled gold documents regardless."
        )
    for message, outcome in messages:
        log.warning("%s: %s", message, outcome)

    pairs = [_pair(document, found.get(key)) for key, document in wanted.items() if document.triggers is not None]
    if not pairs:
        raise PolyeventError("the gold data has no labelled documents, so there is nothing to score. Check the file.")
    return pairs


def _pair(gold: Document, predicted: Document | None) -> Pair:
    triggers: tuple[Trigger, ...] = ()
    if predicted is not None and predicted.triggers is not None:
        triggers = predicted.triggers
        # Bad predictions still count, but not the gold triggers that passed through a tagger among the other fields.
        if predicted.fields and (aside := set_aside(predicted)):
            triggers += tuple(trigger for trigger in aside if trigger not in set_aside(gold))
    return Pair((gold.lang, gold.id), gold_triggers(gold), triggers, gold, predicted)


def _index(documents: Iterable[Document], side: str, by_language: bool) -> dict[Key, Document]:
    index: dict[Key, Document] = {}
    for document in with_ids(documents):
        key = (document.lang if by_language else None, document.id)
        if key not in index:
            index[key] = document
        elif index[key].lang == document.lang:
            raise PolyeventError(f"document {key_label(key)} is in the {side} twice. Give each document its own id.")
        else:
            raise PolyeventError(
                f"document {key_label(key)} is in the {side} in both {index[key].lang} and {document.lang}, and the "
                "other side names no languages. Give its documents a language, or score one language at a time."
            )
    return index


def key_label(key: Key) -> str:
    lang, id_ = key
    return f'"{id_}" ({lang})' if lang else f'"{id_}"'


def _list_keys(keys: Sequence[Key]) -> str:
    return ", ".join(map(key_label, keys[:3])) + (f" and {len(keys) - 3:,} more" if len(keys) > 3 else "")
