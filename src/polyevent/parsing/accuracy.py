"""How well a parser recovers a treebank from its raw text."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from polyevent.corpora.trees import merge
from polyevent.document import Document, Sentence
from polyevent.parsing.parsers import Parser
from polyevent.parsing.treebank import Tree, paragraphs, running_text

PARAGRAPH = 5  # sentences in each text that the parser is given


class Accuracy(NamedTuple):
    """F1 from 0 to 100, over surface tokens. A token with the wrong span is wrong in every respect."""

    tokens: float
    sentences: float
    upos: float
    uas: float
    las: float


def accuracy(parser: Parser, trees: list[Tree], lang: str) -> Accuracy:
    documents, gold = [], []
    for number, paragraph in enumerate(paragraphs(trees, PARAGRAPH)):
        text, spans = running_text(paragraph)
        documents.append(Document(str(number), text, lang))
        sizes = ([token.size for token in tree.tokens] for tree in paragraph)
        gold.append(tuple(map(merge, (tree.words for tree in paragraph), sizes, spans)))
    expected, found = set(_scored_items(gold)), set(_scored_items(parser.parse(documents)))
    shared, both = expected & found, [*expected, *found]
    return Accuracy(*(200 * _count(shared, name) / _count(both, name) for name in Accuracy._fields))


def _count(items: Iterable[tuple[Hashable, ...]], name: str) -> int:
    return sum(item[0] == name for item in items)


def _scored_items(parses: list[tuple[Sentence, ...]]) -> Iterator[tuple[Hashable, ...]]:
    for document, sentences in enumerate(parses):
        for sentence in sentences:
            yield "sentences", document, sentence[0].start, sentence[-1].end
            for token in sentence:
                place = (document, token.start, token.end)
                governor = sentence[token.head - 1][:2] if token.head else None
                yield "tokens", place
                yield "upos", place, token.upos
                yield "uas", place, governor
                yield "las", place, governor, (token.deprel or "").partition(":")[0]
