"""The files that Stanza's trainers read."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from polyevent.corpora.trees import Word
from polyevent.parsing.treebank import Tree, TreebankToken, paragraphs, running_text
from polyevent.text.script import fold_script, unspaced

K = TypeVar("K")
V = TypeVar("V")

PARAGRAPH = 8  # sentences
SPACED_EVERY = 6  # one paragraph in so many has a space after every token, as many corpora do
_WIDE = {mark: chr(ord(mark) + 0xFEE0) for mark in ",;:!?()"}


def to_model_script(trees: list[Tree], lang: str) -> list[Tree]:
    """Trees in the script that the models see. Text without spaces comes with either width of punctuation."""

    def seen(form: str, number: int) -> str:
        return fold_script(_WIDE.get(form, form) if unspaced(lang) and number % 4 else form, lang)

    return [
        Tree(
            [token._replace(form=seen(token.form, number)) for token in tree.tokens],
            [w._replace(form=seen(w.form, number), lemma=w.lemma and seen(w.lemma, number)) for w in tree.words],
        )
        for number, tree in enumerate(trees)
    ]


def _tokens(tree: Tree) -> Iterator[tuple[TreebankToken, int, list[Word]]]:
    """Each token, with the position of its first word, and its words."""
    first = 0
    for token in tree.tokens:
        yield token, first + 1, tree.words[first : first + token.size]
        first += token.size


def write_conllu(trees: Iterable[Tree], path: Path) -> None:
    """A word with no lemma gets its form, which is also what the lemmatizer gives a word that it cannot place."""
    with path.open("w", encoding="utf-8") as stream:
        for tree in trees:
            for token, first, words in _tokens(tree):
                if token.size > 1:
                    print(f"{first}-{first + token.size - 1}", token.form, *"_" * 8, sep="\t", file=stream)
                for position, (form, lemma, upos, head, deprel) in enumerate(words, first):
                    print(position, form, lemma or form, upos, "_", "_", head, deprel, "_", "_", sep="\t", file=stream)
            print(file=stream)


def write_characters(trees: list[Tree], text_path: Path, labels_path: Path) -> list[int]:
    """Label each token's last character 1, plus 1 at the end of a sentence, plus 2 if it is several words.

    Gives each sentence's length, with any space before it.
    """
    texts, labels, lengths = [], [], list[int]()
    for number, paragraph in enumerate(paragraphs(trees, PARAGRAPH), 1):
        text, sentences = running_text(paragraph, spaced=number % SPACED_EVERY == 0)
        marks = [0] * len(text)
        for tree, spans in zip(paragraph, sentences, strict=True):
            for token, (_, end) in zip(tree.tokens, spans, strict=True):
                marks[end - 1] = 1 + (end == spans[-1][1]) + 2 * (token.size > 1)
        lengths += (end - start for start, end in pairwise([0, *(spans[-1][1] for spans in sentences)]))
        texts.append(text)
        labels.append("".join(map(str, marks)))
    text_path.write_text("\n\n".join(texts), encoding="utf-8")
    labels_path.write_text("\n\n".join(labels), encoding="utf-8")
    return lengths


def write_expansions(trees: list[Tree], path: Path) -> None:
    path.write_text(json.dumps([[[t.tokens[0].form, [w.form for w in t.words]], 1] for t in trees]), encoding="utf-8")


def write_lexicon(trees: list[Tree], path: Path) -> int:
    """Words seen once are left out, so that the tokenizer also learns from words that its lexicon lacks."""
    counts = Counter(token.form for tree in trees for token in tree.tokens)
    words = [form for form, count in counts.items() if count > 1 and len(form) > 1 and form.isalpha()]
    path.write_text("\n".join(words), encoding="utf-8")
    return len(words)


def _commonest(pairs: Iterable[tuple[K, V]]) -> dict[K, V]:
    """Each key's most frequent value."""
    values: dict[K, V] = {}
    for (key, value), _ in Counter(pairs).most_common():
        values.setdefault(key, value)
    return values


def lemma_types(trees: list[Tree]) -> list[Tree]:
    """Each form and tag once, with its commonest lemma: new words resemble the rare ones, not the frequent."""
    lemmas = _commonest(((word.form, word.upos), word.lemma) for tree in trees for word in tree.words if word.lemma)
    return [_single_token_tree(form, [Word(form, lemma, upos, 0, "root")]) for (form, upos), lemma in lemmas.items()]


def multiword_types(trees: list[Tree]) -> list[Tree]:
    """Each multi-word token once, with its commonest expansion."""
    multiwords = ((token, words) for tree in trees for token, _, words in _tokens(tree) if token.size > 1)
    expansions = _commonest((token.form, tuple(word.form for word in words)) for token, words in multiwords)
    return [
        _single_token_tree(form, [Word(part, None, "X", at, "dep" if at else "root") for at, part in enumerate(parts)])
        for form, parts in expansions.items()
    ]


def _single_token_tree(form: str, words: list[Word]) -> Tree:
    return Tree([TreebankToken(form, len(words), True)], words)
