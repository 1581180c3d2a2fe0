"""Parses as a table, one row per token."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyevent.document import Document, Sentence, Token
from polyevent.io.tables import declare, read_table

TOKENS = declare(
    "tokens",
    [
        ("lang", pa.string()),
        ("doc_id", pa.string()),
        ("sentence", pa.int32()),  # from 0, within the document
        ("position", pa.int32()),  # from 1, within the sentence, as `head` counts
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("form", pa.string()),
        ("lemma", pa.string()),
        ("upos", pa.string()),
        ("head", pa.int32()),
        ("deprel", pa.string()),
    ],
)


def to_table(documents: Iterable[Document], parses: Iterable[tuple[Sentence, ...]]) -> pa.Table:
    rows = [
        (document.lang, document.id, number, position, start, end, document.text[start:end], *annotations)
        for document, sentences in zip(documents, parses, strict=True)
        for number, sentence in enumerate(sentences)
        for position, (start, end, *annotations) in enumerate(sentence, 1)
    ]
    return pa.table(list(zip(*rows, strict=True)), schema=TOKENS) if rows else TOKENS.empty_table()


def _shared(column: pa.ChunkedArray) -> list:
    """A column's values, with one Python object for each distinct value."""
    encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    return list(map(encoded.dictionary.to_pylist().__getitem__, encoded.indices.to_numpy().tolist()))


def read_parses(path: Path) -> dict[tuple[str, str], tuple[Sentence, ...]]:
    """Each document's sentences, by language and id. A document with no tokens has no rows, and so no entry."""
    table = read_table(path, TOKENS)
    tokens = list(map(Token._make, zip(*(_shared(table[name]) for name in Token._fields), strict=True)))
    firsts = np.flatnonzero(table["position"].to_numpy() == 1)
    keys = zip(*(_shared(table[name].take(firsts)) for name in ("lang", "doc_id")), strict=True)
    parses: dict[tuple[str, str], list[Sentence]] = {}
    for key, (first, stop) in zip(keys, pairwise([*firsts.tolist(), len(tokens)]), strict=True):
        parses.setdefault(key, []).append(tuple(tokens[first:stop]))
    return {key: tuple(sentences) for key, sentences in parses.items()}
