"""Source sentences for the translation view, each with its tree, candidates and the selector's weights."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyevent.document import Document
from polyevent.report.marking import Highlight, direction, marked

SENTENCES = 200

Key = tuple[str, int]  # a document's id, and a sentence's number in it
Rows = list[dict[str, Any]]


def sample_sentences(translated: pa.Table, tokens: pa.Table, documents: Mapping[str, Document]) -> dict[str, Any]:
    """Up to SENTENCES sentences that have a trigger, taking the types in turn. `tokens` are the source language's."""
    firsts = np.r_[np.flatnonzero(translated["position"].to_numpy() == 1), len(translated)]
    types = translated["types"].combine_chunks()
    numbers = np.searchsorted(firsts, pc.list_parent_indices(types).to_numpy(), side="right") - 1
    by_type: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for name, number in zip(types.flatten().to_pylist(), numbers.tolist(), strict=True):
        by_type[name][number] = None
    in_turn = chain.from_iterable(zip_longest(*(by_type[name] for name in sorted(by_type))))
    chosen = list(islice(dict.fromkeys(number for number in in_turn if number is not None), SENTENCES))
    keys = _keys(translated.take(firsts[chosen]))
    parts = zip(chosen, keys, _rows_of(translated, keys, "word", "types", "head"), _rows_of(tokens, keys), strict=True)
    return {
        "total": len(firsts) - 1,
        "with_triggers": len(set(numbers.tolist())),
        "sentences": [_sentence(number, key, words, parse, documents[key[0]]) for number, key, words, parse in parts],
    }


def choices_for(sentences: Iterable[Mapping[str, Any]], choices: pa.Table, lang: str) -> list[dict[str, Any]]:
    """For each of the sentences, what the selector made of its words in `lang`."""
    keys = [sentence["key"] for sentence in sentences]
    rows = _rows_of(choices.filter(pc.field("lang") == lang), keys, "candidates", "weights", "translation")
    return [
        {
            "dir": direction(" ".join(word["translation"] for word in words), lang),
            "translation": [word["translation"] for word in words],
            "candidates": [word["candidates"] for word in words],
            "weights": [[round(weight, 3) for weight in word["weights"]] for word in words],
        }
        for words in rows
    ]


def _keys(table: pa.Table) -> list[Key]:
    return list(zip(table["doc_id"].to_pylist(), table["sentence"].to_pylist(), strict=True))


def _rows_of(table: pa.Table, keys: list[Key], *columns: str) -> list[Rows]:
    """Each sentence's rows. Only the documents that are wanted leave Arrow."""
    table = table.filter(pc.is_in(table["doc_id"], pa.array([doc_id for doc_id, _ in keys], pa.string())))
    positions: dict[Key, list[int]] = {key: [] for key in keys}
    for position, key in enumerate(_keys(table)):
        if key in positions:
            positions[key].append(position)
    table = table.select(columns or table.column_names)
    return [table.slice(rows[0], len(rows)).to_pylist() if rows else [] for rows in positions.values()]


def _sentence(number: int, key: Key, words: Rows, parse: Rows, document: Document) -> dict[str, Any]:
    start, end = parse[0]["start"], parse[-1]["end"]
    marks = [Highlight(trigger) for trigger in document.triggers or () if trigger.start < end and trigger.end > start]
    # Training may divide a token. The first part keeps its arc, and so its relation.
    relations: list[str | None] = []
    for token in parse:
        rest, relation = token["form"], token["deprel"]
        while rest and len(relations) < len(words):
            rest = rest[len(words[len(relations)]["word"]) :]
            relations.append(relation)
            relation = None
    return {
        "number": number + 1,  # as `inspect --sentence` counts
        "key": key,
        "html": str(marked(document, marks, (start, end))),
        "dir": direction(document.text[start:end], document.lang),
        "words": [word["word"] for word in words],
        "types": [word["types"] for word in words],
        "heads": [word["head"] for word in words],
        "relations": relations,
    }
