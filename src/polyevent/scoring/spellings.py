"""One name for each event type, however the two sides spell it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from operator import attrgetter

from polyevent.corpora.schemas import type_key
from polyevent.scoring.counts import Counts
from polyevent.scoring.pairing import Pair


def type_names(pairs: Iterable[Pair]) -> dict[str, str]:
    """Map every spelling in use to the first in alphabetical order, preferring the gold data's."""
    gold: set[str] = set()
    predicted: set[str] = set()
    type_of = attrgetter("type")
    for pair in pairs:
        gold.update(map(type_of, pair.gold))
        predicted.update(map(type_of, pair.predicted))
    first: dict[str, str] = {}
    return {name: first.setdefault(type_key(name), name) for name in sorted(gold) + sorted(predicted)}


def counts_by_type(correct: Mapping[str, float], predicted: Iterable[str], gold: Iterable[str]) -> dict[str, Counts]:
    found, wanted = Counter(predicted), Counter(gold)
    return {name: Counts(correct.get(name, 0), found[name], wanted[name]) for name in sorted(found | wanted)}
