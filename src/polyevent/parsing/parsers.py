"""What a parser does, and the two that need no model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from polyevent.document import Document, Sentence, Token
from polyevent.errors import PolyeventError
from polyevent.text.segment import segment


class Parser(Protocol):
    """Safe to call from several threads."""

    def parse(self, documents: Sequence[Document]) -> list[tuple[Sentence, ...]]:
        """Each document's sentences, in the documents' order."""

    def save(self, folder: Path) -> str:
        """Copy any local models into `folder`, and return the spec that `load_saved_parser` takes."""


class NeighbourParser:
    """`none`: each token's head is the token before it."""

    def __init__(self, lang: str) -> None:
        self.lang = lang

    def parse(self, documents: Sequence[Document]) -> list[tuple[Sentence, ...]]:
        return [
            tuple(
                tuple([Token(start, end, None, None, head, None) for head, (start, end) in enumerate(spans)])
                for spans in segment(document.text, self.lang)
            )
            for document in documents
        ]

    def save(self, folder: Path) -> str:
        return "none"


class GivenParser:
    """`given`: the trees that came with the corpus."""

    def parse(self, documents: Sequence[Document]) -> list[tuple[Sentence, ...]]:
        for document in documents:
            if not document.sentences and document.text.strip():
                raise PolyeventError(
                    f"document {document.id!r}: the parser is `given`, but the document has no trees of its own. "
                    "Use a corpus that has them, or set parser to stanza, none or a folder of models."
                )
        return [document.sentences or () for document in documents]

    def save(self, folder: Path) -> str:
        return "given"
