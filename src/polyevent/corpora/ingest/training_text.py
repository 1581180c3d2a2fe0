"""Training documents as a model will see text when it tags: normalised, with their labels moved along."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from polyevent.corpora.offsets import covered
from polyevent.document import Argument, Document, Trigger
from polyevent.text.normalising import cleaned, normalised, trimmed
from polyevent.text.rewritten import Rewritten

Label = TypeVar("Label", Trigger, Argument)


def normalised_document(document: Document, skipped: Counter[str]) -> Document:
    """As in tagging, a document with trees stays as it is."""
    if document.sentences:
        return document
    seen = normalised(cleaned(document.text), document.lang or "")
    if seen.text == document.text or not seen.text.strip():
        return document
    if not document.triggers:
        return replace(document, text=seen.text)
    forward = seen.inverse(document.text)
    triggers = tuple(
        replace(trigger, arguments=trigger.arguments and _moved(trigger.arguments, forward, seen.text, skipped))
        for trigger in _moved(document.triggers, forward, seen.text, skipped)
    )
    return replace(document, text=seen.text, triggers=triggers)


def _moved(labels: Iterable[Label], forward: Rewritten, text: str, skipped: Counter[str]) -> tuple[Label, ...]:
    moved = []
    for label in labels:
        if spans := trimmed((forward.original_span(*span) for span in label.spans), text):
            start, end, fragments = spans[0][0], spans[-1][1], tuple(spans) if len(spans) > 1 else ()
            moved.append(replace(label, start=start, end=end, text=covered(text, spans), fragments=fragments))
        else:
            skipped["labels inside links or markup, which no model reads"] += 1
    return tuple(moved)
