"""The translated corpus: each source word with its candidates, label and arc."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa

from polyevent.corpora.supervision import FULL, Supervision
from polyevent.detectors.examples import NO_EVENT, Candidates, Example, Label
from polyevent.io.tables import declare
from polyevent.text.spelling import word_key

MIN_TRIGGER_SENTENCES = 1000  # that each target gets, where the corpus has them
TRANSLATED = declare(
    "translated",
    [
        ("doc_id", pa.string()),
        ("sentence", pa.int32()),
        ("position", pa.int32()),
        ("word", pa.string()),
        ("candidates", pa.list_(pa.string())),  # best first, out of context; empty where the word stays as it is
        ("priors", pa.list_(pa.float32())),
        ("types", pa.list_(pa.string())),
        ("continues", pa.bool_()),
        ("head", pa.int32()),
    ],
)
CHOICES = declare(
    "choices",
    [
        ("lang", pa.string()),
        *((name, TRANSLATED.field(name).type) for name in ("doc_id", "sentence", "position", "word", "candidates")),
        ("weights", pa.list_(pa.float32())),  # the selector's, one for each candidate
        ("translation", pa.string()),
    ],
)


def candidates_by_word(table: pa.Table) -> dict[str, Candidates]:
    found: dict[str, Candidates] = {}
    for word, candidate, prior in zip(
        *(table[name].to_pylist() for name in ("word", "candidate", "prior")), strict=True
    ):
        words, priors = found.get(word, Candidates())
        found[word] = Candidates((*words, candidate), (*priors, prior))
    return found


def share_of(
    documents: list[tuple[str, list[Example]]], target: int, targets: int, targets_per_document: int
) -> list[tuple[str, list[Example]]]:
    """The documents that the target with this number gets. A small corpus goes whole to every target."""
    triggers = sum(example.has_trigger for _, examples in documents for example in examples)
    turns = max(targets_per_document, math.ceil(targets * MIN_TRIGGER_SENTENCES / max(triggers, 1)))
    return [document for number, document in enumerate(documents) if (number + target) % targets < turns]


def translate(
    documents: Iterable[tuple[str, list[Example]]],
    candidates: dict[str, Candidates],
    rescored: Callable[[Example, list[Candidates]], list[Candidates]] | None = None,
) -> pa.Table:
    def options(example: Example) -> list[Candidates]:
        found = [candidates.get(word_key(word, example.lang), Candidates()) for word in example.words]
        return rescored(example, found) if rescored else found

    rows = [
        (doc_id, number, position, word, *entry, *label, head)
        for doc_id, examples in documents
        for number, example in enumerate(examples)
        for position, (word, entry, label, head) in enumerate(
            zip(example.words, options(example), example.labels, example.heads, strict=True), 1
        )
    ]
    return pa.table(list(zip(*rows, strict=True)), schema=TRANSLATED) if rows else TRANSLATED.empty_table()


def translated_examples(
    table: pa.Table, source: str, target: str, supervision: Mapping[str, Supervision] | None = None
) -> list[Example]:
    """`supervision` is by document id."""
    words, heads = table["word"].to_pylist(), table["head"].to_pylist()
    labels = [
        Label(tuple(types), continues) if types else NO_EVENT
        for types, continues in zip(table["types"].to_pylist(), table["continues"].to_pylist(), strict=True)
    ]
    # A word has the same candidates everywhere, so one copy serves.
    rows = {word: row for row, word in enumerate(words)}
    distinct = table.take(list(rows.values()))
    lists = (map(tuple, distinct[name].to_pylist()) for name in ("candidates", "priors"))
    candidates = dict(zip(rows, map(Candidates, *lists), strict=True))
    options, priors = [candidates[word] for word in words], table["priors"]
    if words and not priors.equals(priors.take([rows[word] for word in words])):  # they were rescored in context
        options = [Candidates(entry.words, tuple(row)) for entry, row in zip(options, priors.to_pylist(), strict=True)]
    firsts = np.flatnonzero(table["position"].to_numpy() == 1).tolist()
    places = (
        zip(*(table[name].take(firsts).to_pylist() for name in ("doc_id", "sentence")), strict=True) if firsts else ()
    )
    return [
        Example(
            source,
            words[start:end],
            heads[start:end],
            labels[start:end],
            target=target,
            candidates=options[start:end],
            supervision=(supervision or {}).get(place[0], FULL),
            place=place,
        )
        for place, (start, end) in zip(places, pairwise([*firsts, len(words)]), strict=True)
    ]


def choices_table(table: pa.Table, target: str, weights: list[list[float]]) -> pa.Table:
    """The translated corpus with the selector's hard choice for each word."""
    options = zip(table["word"].to_pylist(), table["candidates"].to_pylist(), weights, strict=True)
    chosen = [candidates[scores.index(max(scores))] if candidates else word for word, candidates, scores in options]
    copied = [table[name] for name in CHOICES.names[1:-2]]
    return pa.table([[target] * len(table), *copied, weights, chosen], schema=CHOICES)
