"""CoNLL-U treebanks, read into one convention: UD v2 labels without subtypes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from polyevent.errors import PolyeventError
from polyevent.files import open_text
from polyevent.parsing.script import unspaced
from polyevent.parsing.segment import Span
from polyevent.parsing.words import Word, depth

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
_ID = re.compile(r"(\d{1,6})(?:([-.])(\d{1,6}))?")


class Surface(NamedTuple):
    form: str
    size: int  # in words
    space_after: bool


@dataclass(frozen=True)
class Tree:
    tokens: list[Surface]
    words: list[Word]


def read_treebank(path: Path, lang: str) -> list[Tree]:
    with open_text(path, newline=None) as stream:
        blocks = groupby(enumerate(stream, 1), key=lambda line: bool(line[1].strip()))
        sentences = ([line for line in lines if not line[1].startswith("#")] for full, lines in blocks if full)
        trees = [_tree(lines, path) for lines in sentences if lines]
    if not trees:
        raise PolyeventError(f"{path}: holds no sentences. Give a CoNLL-U treebank.")
    relations = {word.deprel for tree in trees for word in tree.words}
    old = "obj" not in relations and not relations.isdisjoint(_V1_RELATIONS)
    trees = [Tree(tree.tokens, _relabelled(_from_v1(tree.words) if old else tree.words)) for tree in trees]
    if unspaced(lang) and all(token.space_after for tree in trees for token in tree.tokens):
        trees = [Tree(_closed_up(tree.tokens), tree.words) for tree in trees]
    return trees


def _tree(lines: list[tuple[int, str]], path: Path) -> Tree:
    def fail(number: int, problem: str) -> PolyeventError:
        return PolyeventError(f"{path}:{number}: {problem}. Mend the sentence or remove it.")

    tokens: list[Surface] = []
    words: list[Word] = []
    covered = 0
    for number, line in lines:
        fields = line.rstrip("\n").split("\t")
        if len(fields) != 10:
            raise fail(number, f"{line.strip()!r:.60} has {len(fields)} tab-separated columns, where CoNLL-U has 10")
        name, form, lemma, upos, _, _, head, deprel, _, misc = fields
        parts = _ID.fullmatch(name)
        if parts and parts[2] == ".":  # an empty node, which belongs to the enhanced graph only
            continue
        first = len(words) + 1
        if not parts or int(parts[1]) != first or (parts[2] and not covered < first < int(parts[3])):
            raise fail(number, f"the id is {name!r:.20}, where word {first} is due")
        if not (form := " ".join(re.sub("[\x80-\x9f]", "\ufffd", form).split())):
            raise fail(number, "the form is blank")
        if first > covered:
            covered = int(parts[3] or first)
            tokens.append(Surface(form, covered - first + 1, "SpaceAfter=No" not in misc.split("|")))
        if not parts[2]:
            if not re.fullmatch(r"\d{1,6}", head) or {upos, deprel} & {"_", ""}:
                raise fail(
                    number, f"{form!r} has tag {upos!r}, head {head!r:.20} and relation {deprel!r}: all are needed"
                )
            words.append(Word(form, None if lemma.strip() in ("_", "") else lemma, upos, int(head), deprel))
    heads = [word.head for word in words]
    if covered != len(words):
        raise fail(lines[0][0], f"a multi-word token ends at word {covered}, in a sentence of {len(words)}")
    if heads.count(0) != 1 or max(heads) > len(words) or not all(depth(words, at + 1) for at in range(len(words))):
        raise fail(lines[0][0], f"the heads {heads!s:.80} are not a tree with one root")
    return Tree(tokens, words)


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


def _relabelled(words: list[Word]) -> list[Word]:
    return [word._replace(deprel=word.deprel.partition(":")[0]) for word in words]


def _closed_up(tokens: list[Surface]) -> list[Surface]:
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
