"""How often the candidate that the sentence favours is in the real translation, against the first candidate.

    python benchmarks/senses.py WORKSPACE [--bonus 2]

WORKSPACE has English as its source, and has run as far as `index`. The words counted have candidates of several lemmas,
and are neither capitalised inside a sentence nor among the 100 most common. A candidate matches if the translation has
a form of it. It needs ud/ and ntrex/ in the folder that POLYEVENT_MIRROR names.
"""

import argparse
import os

import numpy as np
import torch
from news import NTREX, sentences_in

from polyevent.detectors.examples import NO_EVENT, Candidates, Example
from polyevent.detectors.neural.context_priors import ContextPriors
from polyevent.detectors.neural.translated import candidates_by_word
from polyevent.io.downloads import fetch, is_pinned
from polyevent.io.tables import read_table
from polyevent.languages import normalise_language
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.dictionaries.inflection import lemmatiser
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.params import load_params
from polyevent.parsing.treebank import read_treebank
from polyevent.stages.harness import layout
from polyevent.text.script import unspaced
from polyevent.text.segment import segment
from polyevent.text.spelling import word_key

NTREX_LINES, LONGEST = 1997, 3  # and the most words in a candidate


def pud(lang):
    name = f"ud/{lang}_pud-test.conllu.gz"
    return is_pinned(name) and [[word.form for word in tree.words] for tree in read_treebank(fetch(name), lang)]


def ntrex(lang):
    codes = sorted(path.name.split(".")[0] for path in NTREX.glob("*.txt.gz"))
    code = next((code for code in codes if normalise_language(code).partition("-")[0] == lang), None)
    lines = sentences_in(code, range(NTREX_LINES)) if code else []
    return [[line[start:end] for sentence in segment(line, lang) for start, end in sentence] for line in lines]


def matches(examples, translations, context, lang):
    """For each counted word: whether the first candidate matches, the one chosen in context, and any."""
    candidates = candidates_by_word(read_table(table_path(layout.CANDIDATES, lang), CANDIDATES))
    lemma, common, joiner = lemmatiser(lang), set(common_words("en")[:100]), "" if unspaced(lang) else " "
    for example, translation in zip(examples, translations, strict=True):
        keys = [word_key(word, lang) for word in translation]
        runs = {joiner.join(keys[at : at + size]) for at in range(len(keys)) for size in range(1, LONGEST + 1)}
        present = runs | set(map(lemma, keys))
        options = [candidates.get(word_key(word, "en"), Candidates()) for word in example.words]
        for at, (word, entry) in enumerate(zip(example.words, context.rescored(example, options, lang), strict=True)):
            if len(set(map(lemma, entry.words))) > 1 and word.lower() not in common and not (at and word[0].isupper()):
                right = [form in present or lemma(form) in present for form in entry.words]
                yield right[0], right[np.argmax(entry.priors)], any(right)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace")
    parser.add_argument("--bonus", type=float, default=2.0, help="translate.context_bonus")
    args = parser.parse_args()
    os.chdir(args.workspace)
    space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, "en", torch.device("cpu"))
    for name, sentences_of in (("PUD", pud), ("NTREX", ntrex)):
        examples = [Example("en", words, [], [NO_EVENT] * len(words)) for words in sentences_of("en")]
        context = ContextPriors(examples, "en", space, args.bonus)
        for lang in load_params().targets:
            if translations := sentences_of(lang):
                found = list(matches(examples, translations, context, lang))
                first, chosen, best = np.mean(found, axis=0)
                print(
                    f"{name} {lang}, {len(found):,} words: first {first:.1%}, in context {chosen:.1%}, any {best:.1%}"
                )


if __name__ == "__main__":
    main()
