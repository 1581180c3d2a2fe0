"""Gold data may cover only some of a model's types. Predictions of the others are neither right nor wrong."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from polyevent.document import Document


def of_types(documents: Iterable[Document], types: Collection[str] | None) -> list[Document]:
    """With only the triggers of these types, if any are named."""
    if not types:
        return list(documents)
    return [replace(d, triggers=tuple(t for t in d.triggers or () if t.type in types)) for d in documents]
