"""Which types have too few labels to be learnt from those alone."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from polyevent.corpora.supervision import supervision_of, with_supervision
from polyevent.document import Document

AMPLE_PER_TYPE = 25  # triggers
AMPLE_IN_ALL = 200


def trigger_counts(documents: Iterable[Document], left_out: Collection[str] = ()) -> Counter[str]:
    return Counter(t.type for document in documents for t in document.triggers or () if t.type not in left_out)


def are_few(counts: Counter[str]) -> bool:
    return counts.total() < max(AMPLE_IN_ALL, AMPLE_PER_TYPE * len(counts))


def scarce_types(types: Sequence[str], counts: Counter[str], hinted: Collection[str]) -> list[str]:
    """With few labels in all, every type that has a label or hints. Otherwise only the rare ones that have hints."""
    if are_few(counts):
        return [name for name in types if counts[name] or name in hinted]
    return [name for name in types if name in hinted and counts[name] < AMPLE_PER_TYPE]


def not_covering_unlabelled(documents: list[Document], types: Sequence[str], hinted: Collection[str]) -> list[Document]:
    """Nobody looked for a type that has only hints, so the labelled documents do not show where it is absent."""
    counts = trigger_counts(documents)
    if not (counts and (unlabelled := {name for name in hinted if not counts[name]})):
        return documents
    narrowed = []
    for document in documents:
        known = supervision_of(document)
        covers = tuple(name for name in known.covers or types if name not in unlabelled)
        narrowed.append(with_supervision(document, known._replace(covers=covers or known.covers)))
    return narrowed
