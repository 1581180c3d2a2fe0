"""The translation view: words to look up, and source sentences with their trees, candidates and weights."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyevent.document import Document
from polyevent.report.marking import Highlight, direction, marked
from polyevent.report.word_choices import word_list

SENTENCES = 200  # the most for one language
# The most in the page. The languages share these equally.
PAGE_SENTENCES, PAGE_WORDS = 1000, 100_000

Key = tuple[str, int]  # a document's id, and a sentence's number in it
Rows = list[dict[str, Any]]


class TranslationView:
    """Each language has its own examples, since a large corpus is shared out among the targets."""

    def __init__(self, tokens: pa.Table, documents: Mapping[str, Document], choices: pa.Table, languages: int) -> None:
        """`tokens` and `documents` are the source language's."""
        self._tokens, self._documents, self._languages = tokens, documents, languages
        # As `inspect --sentence` counts.
        self._choices = choices.append_column("number", pa.array(np.cumsum(choices["position"].to_numpy() == 1)))
        self._places: dict[Key, int] = {}  # in `sentences`
        self.sentences: Rows = []
        self.targets: dict[str, dict[str, Any]] = {}

    def add(self, lang: str, translated: pa.Table) -> None:
        choices = self._choices.filter(pc.field("lang") == lang)
        words = word_list(choices, translated, PAGE_WORDS // self._languages)
        # Model-labelled sentences are not among the documents, and are not shown.
        translated = translated.filter(pc.field("doc_id").isin(pa.array(list(self._documents), pa.string())))
        keys, with_triggers = _sample(translated, min(SENTENCES, max(PAGE_SENTENCES // self._languages, 1)))
        new = [key for key in keys if key not in self._places]
        sources = _rows_of(translated, new, "word", "types", "head")
        for key, rows, parse in zip(new, sources, _rows_of(self._tokens, new), strict=True):
            self._places[key] = len(self.sentences)
            self.sentences.append(_sentence(rows, parse, self._documents[key[0]]))
        examples = [
            {
                "sentence": self._places[key],
                "number": rows[0]["number"],
                "dir": direction(" ".join(row["translation"] for row in rows), lang),
                "translation": [row["translation"] for row in rows],
                "candidates": [row["candidates"] for row in rows],
                "weights": [[round(weight, 3) for weight in row["weights"]] for row in rows],
            }
            for key, rows in zip(keys, _rows_of(choices, keys), strict=True)
            if rows
        ]
        self.targets[lang] = {"examples": examples, "with_triggers": with_triggers, **words}


def _sample(translated: pa.Table, limit: int) -> tuple[list[Key], int]:
    """Up to `limit` sentences that have a trigger, taking the types in turn; and how many have one."""
    firsts = np.flatnonzero(translated["position"].to_numpy() == 1)
    types = translated["types"].combine_chunks()
    numbers = np.searchsorted(firsts, pc.list_parent_indices(types).to_numpy(), side="right") - 1
    by_type: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for name, number in zip(types.flatten().to_pylist(), numbers.tolist(), strict=True):
        by_type[name][number] = None
    in_turn = chain.from_iterable(zip_longest(*(by_type[name] for name in sorted(by_type))))
    chosen = list(islice(dict.fromkeys(number for number in in_turn if number is not None), limit))
    return _keys(translated.take(firsts[chosen])), len(set(numbers.tolist()))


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


def _sentence(words: Rows, parse: Rows, document: Document) -> dict[str, Any]:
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
        "id": document.id,
        "html": str(marked(document, marks, (start, end))),
        "dir": direction(document.text[start:end], document.lang),
        "words": [word["word"] for word in words],
        "types": [word["types"] for word in words],
        "heads": [word["head"] for word in words],
        "relations": relations,
    }
