"""Batches: of documents as they come, and of sequences of like length."""

from collections.abc import Iterable, Iterator, Sequence

from polyevent.document import Document


def batch_documents(documents: Iterable[Document], max_documents: int, max_characters: int) -> Iterator[list[Document]]:
    """Lazily and in order. A batch ends with the document that reaches either limit."""
    batch, characters = [], 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) == max_documents or characters >= max_characters:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def by_length(lengths: Sequence[int], size: int, order: Iterable[int] | None = None) -> list[list[int]]:
    """Positions, in batches whose padded lengths add up to about `size`. Ties keep their `order`."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)) if order is None else order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[position] > size:
            batches.append([])
        batches[-1].append(position)
    return batches
