"""How often the selector's choice is in the real translation, in the parallel PUD treebanks."""

from collections.abc import Sequence
from pathlib import Path

import torch

from polyevent.detectors.examples import NO_EVENT, Candidates, Example
from polyevent.detectors.neural.context_priors import ContextPriors
from polyevent.detectors.neural.selector import Selector
from polyevent.detectors.neural.settings import TrainSettings
from polyevent.detectors.neural.torch_storage import load_selector
from polyevent.detectors.neural.training import selector_weights
from polyevent.detectors.neural.translated import candidates_by_word
from polyevent.errors import PolyeventError
from polyevent.experiments.results import Figure
from polyevent.io.downloads import fetch, is_pinned
from polyevent.io.files import write_json
from polyevent.io.tables import read_table
from polyevent.languages import base_language
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.params import Params
from polyevent.parsing.treebank import Tree, read_treebank
from polyevent.stages.harness import layout
from polyevent.text.script import unspaced
from polyevent.text.spelling import word_key

CONTENT = {"NOUN", "VERB", "ADJ", "ADV"}
LONGEST = 4  # tokens that one candidate may span
MEASURES = ("PUD: chosen", "PUD: first candidate", "PUD: any candidate")


def run(params: Params, output: str) -> None:
    settings, figures = params.section("train", TrainSettings), []
    if settings.translated_weight and settings.of(params.method).translated_share[1]:  # or else nothing is chosen
        space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, params.source, torch.device("cpu"))
        bonus = params.section("translate", TranslateSettings).context_bonus
        for lang in params.targets:
            figures += _measure(params.source, lang, load_selector(Path(output).parent), space, bonus)
    write_json(figures, Path(output))


def _treebank(lang: str) -> str:
    return f"ud/{base_language(lang)}_pud-test.conllu.gz"


def _measure(
    source: str, target: str, selector: Selector, space: SharedSpace, context_bonus: float = 0
) -> list[Figure]:
    if lacking := [lang for lang in (source, target) if not is_pinned(_treebank(lang))]:
        return [Figure(target, MEASURES[0], None, note=f"No PUD treebank for {lacking[0]}: choices were not measured")]
    sentences, left_out = judged_sentences(source, target)
    examples = [example for example, _ in sentences]
    if context_bonus:
        context = ContextPriors(examples, source, space, context_bonus)
        for example in examples:
            example.candidates = context.rescored(example, example.candidates, target)
    weights = selector_weights(selector, examples, space)
    verdicts = (right for _, judged in sentences for right in judged)
    hits = [
        (right[row.index(max(row))], right[0], any(right))
        for right, row in zip(verdicts, weights, strict=True)
        if right
    ]
    note = f"PUD: {len(hits):,} content words; {left_out:,} more are left out, since the training text lacks them"
    if not hits:
        return [Figure(target, MEASURES[0], None, note=note)]
    rates = (100 * sum(column) / len(hits) for column in zip(*hits, strict=True))
    return [Figure(target, name, rate, len(hits), note) for name, rate in zip(MEASURES, rates, strict=True)]


def judged_sentences(source: str, target: str) -> tuple[list[tuple[Example, list[list[bool]]]], int]:
    """Each sentence, with which of each content word's candidates are right; and how many such words have none."""
    originals, translations = (read_treebank(fetch(_treebank(lang)), lang) for lang in (source, target))
    if len(originals) != len(translations):
        raise PolyeventError(f"{_treebank(source)} and {_treebank(target)} differ in length. Get them again.")
    candidates = candidates_by_word(read_table(table_path(layout.CANDIDATES, target), CANDIDATES))
    sentences, left_out = [], 0
    for original, translation in zip(originals, translations, strict=True):
        example, present, verdicts = _example(original, source, target, candidates), _phrases(translation, target), []
        for word, options in zip(original.words, example.candidates, strict=True):
            verdicts.append([word_key(form, target) in present for form in options.words if word.upos in CONTENT])
            left_out += word.upos in CONTENT and not options.words
        sentences.append((example, verdicts))
    return sentences, left_out


def _example(tree: Tree, source: str, target: str, candidates: dict[str, Candidates]) -> Example:
    words = [word.form for word in tree.words]
    options = [candidates.get(word_key(word, source), Candidates()) for word in words]
    return Example(source, words, [word.head for word in tree.words], [NO_EVENT] * len(words), [], target, options)


def _phrases(tree: Tree, lang: str) -> set[str]:
    """The sentence's words and lemmas, and its short runs of tokens."""
    tokens: Sequence[str] = [token.form for token in tree.tokens]
    joiner = "" if unspaced(lang) else " "
    runs = (joiner.join(tokens[at : at + size]) for at in range(len(tokens)) for size in range(1, LONGEST + 1))
    words = (form for word in tree.words for form in (word.form, word.lemma) if form)
    return {word_key(form, lang) for form in (*runs, *words)}
