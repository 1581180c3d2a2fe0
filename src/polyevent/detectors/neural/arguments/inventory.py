"""The roles and attributes that a model learns, as its training labels show them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

from polyevent.corpora.supervision import supervision_of
from polyevent.document import Document

log = logging.getLogger(__name__)

ABSENT = ""  # the value of an attribute on a trigger that lacks it, in an input that has it
MAX_VALUES = 50  # an attribute with more is a name or a remark


def roles_by_type(documents: Sequence[Document]) -> dict[str, list[str]]:
    roles = defaultdict(set)
    for trigger in (trigger for document in documents for trigger in document.triggers or ()):
        for argument in trigger.arguments or ():
            roles[trigger.type].add(argument.role)
    return {name: sorted(roles[name]) for name in sorted(roles)}


def attribute_counts(documents: Sequence[Document]) -> dict[str, dict[str, int]]:
    """How often each attribute has each value. One that occurs once may be a private remark, and teaches little."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for name in supervision_of(document).attributes:
            counts[name].update(trigger.all_attributes.get(name, ABSENT) for trigger in document.triggers or ())
    if once := [(name, value) for name, values in counts.items() for value, n in values.items() if n == 1 and value]:
        names = ", ".join(sorted({name for name, _ in once}))
        log.warning("Values of attributes that occur only once are not learnt: %d, of %s.", len(once), names)
        for name, value in once:
            del counts[name][value]
    if unlearnt := sorted(name for name, values in counts.items() if len(values) > MAX_VALUES):
        log.warning("Attributes with more than %d values are not learnt: %s.", MAX_VALUES, ", ".join(unlearnt))
    return {
        name: dict(sorted(counts[name].items()))
        for name in sorted(counts)
        if name not in unlearnt and counts[name].keys() - {ABSENT}
    }
