"""Naming, choosing and counting event types, however the two sides spell them."""

import hashlib
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from polyevent.corpora.schemas import type_key
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.scoring.counts import Counts
from polyevent.scoring.pairing import Pair

log = logging.getLogger(__name__)


def type_names(pairs: Iterable[Pair]) -> dict[str, str]:
    """Map every spelling in use to the first in alphabetical order, preferring the gold data's."""
    gold: set[str] = set()
    predicted: set[str] = set()
    type_of = attrgetter("type")
    for pair in pairs:
        gold.update(map(type_of, pair.gold))
        predicted.update(map(type_of, pair.predicted))
    if gold and predicted and set(map(type_key, gold)).isdisjoint(map(type_key, predicted)):
        log.warning('no predicted type, such as "%s", is a gold type, such as "%s"', min(predicted), min(gold))
    first: dict[str, str] = {}
    return {name: first.setdefault(type_key(name), name) for name in sorted(gold) + sorted(predicted)}


def keep_types(documents: Iterable[Document], types: Collection[str] | None) -> list[Document]:
    """The documents with only the triggers of `types`, if any are named.

    Gold data may cover only some of a model's types. Predictions of the others are neither right nor wrong.
    """
    if not types:
        return list(documents)
    return [replace(d, triggers=tuple(t for t in d.triggers or () if t.type in types)) for d in documents]


def with_only_types(pairs: Sequence[Pair], types: Iterable[str]) -> tuple[str, Sequence[Pair]]:
    """A short name for this choice of types, and the pairs without the triggers of any other."""
    keys = set(map(type_key, types))
    kept = [
        pair._replace(
            gold=[t for t in pair.gold if type_key(t.type) in keys],
            predicted=[t for t in pair.predicted if type_key(t.type) in keys],
        )
        for pair in pairs
    ]
    gold, predicted = (sum(len(p.gold) for p in pairs), sum(len(p.predicted) for p in pairs))
    gold_kept, predicted_kept = (sum(len(p.gold) for p in kept), sum(len(p.predicted) for p in kept))
    if gold and not gold_kept:
        example = next(trigger.type for pair in pairs for trigger in pair.gold)
        raise PolyeventError(f'no gold type, such as "{example}", is among the types to score. Check their names.')
    log.info("triggers of other types, left out: %d gold, %d predicted", gold - gold_kept, predicted - predicted_kept)
    return f"{len(keys)}-{hashlib.sha256(' '.join(sorted(keys)).encode()).hexdigest()[:6]}", kept


def counts_by_type(correct: Mapping[str, float], predicted: Iterable[str], gold: Iterable[str]) -> dict[str, Counts]:
    found, wanted = Counter(predicted), Counter(gold)
    return {name: Counts(correct.get(name, 0), found[name], wanted[name]) for name in sorted(found | wanted)}
