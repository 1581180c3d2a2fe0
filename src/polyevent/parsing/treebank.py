"""CoNLL-U treebanks, read into one convention: UD v2 labels without subtypes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from polyevent.corpora.formats.token_per_line import blocks, conllu
from polyevent.corpora.trees import Word, depth
from polyevent.document import Span
from polyevent.errors import PolyeventError
from polyevent.io.files import open_text
from polyevent.text.script import unspaced

_V1_RELATIONS = {
    "auxpass": "aux",
    "csubjpass": "csubj",
    "dobj": "obj",
    "foreign": "flat",
    "mwe": "fixed",
    "name": "flat",
    "neg": "advmod",
    "nsubjpass": "nsubj",
    "remnant": "orphan",
}
_V1_SUBTYPES = {"case:aspect": "aux", "case:suff": "compound"}
_REMEDY = "Mend the sentence or remove it."


class TreebankToken(NamedTuple):
    form: str
    size: int  # in words
    space_after: bool


@dataclass(frozen=True)
class Tree:
    tokens: list[TreebankToken]
    words: list[Word]


def read_treebank(path: Path, lang: str) -> list[Tree]:
    with open_text(path, newline=None) as stream:
        documents = blocks.documents(enumerate(stream, 1), str(path), lambda line: True)
        sentences = (conllu.surfaces_of(block, str(path)) for document in documents for block in document)
        trees = [_tree(surfaces) for surfaces in sentences if surfaces]
    if not trees:
        raise PolyeventError(f"{path}: holds no sentences. Give a CoNLL-U treebank.")
    relations = {word.deprel for tree in trees for word in tree.words}
    old = "obj" not in relations and not relations.isdisjoint(_V1_RELATIONS)
    trees = [Tree(tree.tokens, _without_subtypes(_from_v1(tree.words) if old else tree.words)) for tree in trees]
    if unspaced(lang) and all(token.space_after for tree in trees for token in tree.tokens):
        trees = [Tree(_without_spaces(tree.tokens), tree.words) for tree in trees]
    return trees


def _tree(surfaces: list[conllu.Surface]) -> Tree:
    """A sentence that has all that training needs."""
    words = [word._replace(form=_clean_form(word.form)) for word in conllu.words_of(surfaces)]
    places = (surface for surface in surfaces for _ in surface.words)
    for surface, word in zip(places, words, strict=True):
        if not (word.form and word.upos and word.deprel and _clean_form(surface.row[conllu.FORM])):
            problem = f"the form is {word.form!r}, the tag {word.upos!r} and the relation {word.deprel!r}"
            raise PolyeventError(f"{surface.place}: {problem}: all are needed. {_REMEDY}")
    heads = [word.head for word in words]
    if heads.count(0) != 1 or not all(depth(words, at + 1) for at in range(len(words))):
        raise PolyeventError(f"{surfaces[0].place}: the heads {heads!s:.80} are not a tree with one root. {_REMEDY}")
    return Tree(
        [TreebankToken(_clean_form(each.row[conllu.FORM]), len(each.words), each.space_after) for each in surfaces],
        words,
    )


def _clean_form(form: str) -> str:
    return " ".join(re.sub("[\x80-\x9f]", "\ufffd", form).split())


def _from_v1(words: list[Word]) -> list[Word]:
    """Rename v1's labels, tell obliques from noun modifiers, and hang each conjunction on the conjunct after it."""
    converted = []
    for position, word in enumerate(words, 1):
        relation, head = _V1_SUBTYPES.get(word.deprel) or _V1_RELATIONS.get(word.deprel, word.deprel), word.head
        if relation == "nmod" and words[head - 1].upos in ("VERB", "ADJ", "ADV"):
            relation = "obl"
        elif relation == "cc" and head < position:
            later = enumerate(words[position:], position + 1)
            head = next((at for at, other in later if (other.head, other.deprel) == (head, "conj")), head)
        converted.append(word._replace(upos="CCONJ" if word.upos == "CONJ" else word.upos, head=head, deprel=relation))
    return converted


def _without_subtypes(words: list[Word]) -> list[Word]:
    return [word._replace(deprel=word.deprel.partition(":")[0]) for word in words]


def _without_spaces(tokens: list[TreebankToken]) -> list[TreebankToken]:
    """Spacing for a treebank that records none: a space only between two words in Latin letters."""
    latin = [token.form.isascii() and token.form.isalpha() for token in tokens] + [False]
    return [token._replace(space_after=latin[at] and latin[at + 1]) for at, token in enumerate(tokens)]


def running_text(trees: list[Tree], spaced: bool = False) -> tuple[str, list[list[Span]]]:
    """The sentences as one paragraph, and their tokens' spans. `spaced` puts a space after every token."""
    text, spans = "", []
    for tree in trees:
        sentence = []
        for token in tree.tokens:
            sentence.append((len(text), len(text) + len(token.form)))
            text += token.form + " " * (spaced or token.space_after)
        spans.append(sentence)
    return text.rstrip(), spans


def paragraphs(trees: list[Tree], size: int) -> Iterator[list[Tree]]:
    return (trees[first : first + size] for first in range(0, len(trees), size))
