"""Dividing a stream of documents into shards, so that a change to one document changes few of them."""

import zlib
from collections.abc import Iterable, Iterator

import orjson

from polyevent.corpora.native import dumps
from polyevent.document import Document, Token


def encode_document(document: Document) -> bytes:
    """A document without its labels, as it is hashed and sent to a worker."""
    trees = document.sentences and [list(map(tuple, sentence)) for sentence in document.sentences]
    # As a string, since orjson would read a long integer back as a float.
    fields = dumps(document.fields, document.id).decode() if document.fields else None
    return dumps([document.id, document.text, document.lang, trees, fields], document.id)


def decode_documents(lines: bytes) -> tuple[list[Document], list[str | None]]:
    """The documents, and apart from them their fields as JSON."""
    rows = list(map(orjson.loads, lines.splitlines()))
    documents = [
        Document(key, text, lang, None, None if trees is None else tuple(tuple(map(Token._make, s)) for s in trees))
        for key, text, lang, trees, _ in rows
    ]
    return documents, [row[-1] for row in rows]


def split_into_shards(lines: Iterable[bytes], size: int) -> Iterator[list[bytes]]:
    """Shards of `size` bytes on average: between half and twice that, plus one line.

    A line's own hash says whether a shard may end at it, so the cuts after an insertion fall where they fell before.
    """
    shard, held, half = [], 0, max(size // 2, 1)
    for line in lines:
        shard.append(line)
        held += len(line)
        if held >= half and (zlib.crc32(line) % half < len(line) or held >= 2 * size):
            yield shard
            shard, held = [], 0
    if shard:
        yield shard
