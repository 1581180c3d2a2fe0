"""Words that stand in for the text that a target lacks, and how often each would occur in such text."""

from collections.abc import Mapping, Sequence

import numpy as np

from polyevent.detectors.fast.features import EDGE
from polyevent.detectors.fast.labelling import teacher_texts
from polyevent.detectors.fast.texts import Forms, Text
from polyevent.detectors.neural.model import NeuralModel
from polyevent.document import Document
from polyevent.languages import UNSPACED, base_language
from polyevent.lexicon.vectors.privacy import common_words
from polyevent.parsing.parsers import NeighbourParser
from polyevent.text.identifying import identifier
from polyevent.text.spelling import has_letters

LINE_WORDS = 8  # that the teacher reads at once
ZIPF, ZIPF_SHIFT = 3000, 3  # the word of rank r occurs 3000 / (r + 3) times, as in about 30,000 words of text
GRAMMAR_RANK = 500  # nearer the top a word is hardly ever a trigger, whatever the teacher made of it out of context
LIKELY = 0.5  # of the likeliest language's probability
OVER_CHANCE = 2  # a word that tells the identifier nothing is as likely in every language
BLOCK = 4096  # subwords identified at once


def _subwords_in(lang: str, subwords: Sequence[str]) -> list[str]:
    """Those that may be whole words of the language."""
    if base_language(lang) not in identifier().languages:
        return []
    column, found = identifier().languages.index(base_language(lang)), list[str]()
    words = [
        word for key in subwords if len(word := key.removeprefix(EDGE)) > 1 and (word != key or UNSPACED.match(key))
    ]
    for start in range(0, len(words), BLOCK):
        rows = identifier().probabilities([f" {word} " for word in words[start : start + BLOCK]])
        needed = np.maximum(LIKELY * rows.max(axis=1), OVER_CHANCE / rows.shape[1])
        found += [words[start + n] for n in np.flatnonzero(rows[:, column] >= needed)]
    return list(filter(has_letters, found))


def listed_text(
    teacher: NeuralModel,
    lang: str,
    counts: Mapping[str, int],
    subwords: Sequence[str],
    limit: int,
    forms: Forms,
    random: np.random.Generator,
) -> tuple[Text, Text] | None:
    """The words that the target's text has too seldom, with the teacher's labels: each once, and as often as it lacks.

    `counts` are those of the target's vocabulary in its text. Without the second, a function word would be seen mostly
    inside the translations of triggers, as German `die` is in idioms.
    """
    frequent = common_words(lang) or _subwords_in(lang, subwords)
    ranks = {word: rank for rank, word in enumerate(dict.fromkeys(frequent), 1)}
    lacking = {word: ZIPF // (rank + ZIPF_SHIFT) - counts.get(word, 0) for word, rank in ranks.items()}
    vocabulary = counts if common_words(lang) else dict.fromkeys([*frequent, *counts])
    words = [word for word in vocabulary if has_letters(word) and (not counts.get(word) or lacking.get(word, 0) > 0)]
    if not (words := sorted(words, key=lambda word: ranks.get(word, np.inf))[:limit]):
        return None
    shuffled = [words[number] for number in random.permutation(len(words))]
    lines = [Document("", " ".join(shuffled[n : n + LINE_WORDS]), lang) for n in range(0, len(words), LINE_WORDS)]
    parsed = list(zip(lines, NeighbourParser(lang).parse(lines), strict=True))
    once = Text.concatenate(list(teacher_texts(teacher, parsed, lang, forms)))

    places = dict(zip(once.form_ids.tolist(), range(len(once.form_ids)), strict=True))
    repeated = [word for word in words if lacking.get(word, 0) > 0 and forms.ids.get((lang, word)) in places]
    each = once.take(np.array([places[forms.ids[lang, word]] for word in repeated], dtype=np.int64))
    doubts = np.minimum(np.array([ranks[word] for word in repeated]) / GRAMMAR_RANK, 1) ** 2
    numbers = np.arange(len(repeated))
    each = Text.of(each.form_ids, numbers, each.word_targets() * doubts[:, None])
    return once, each.take(np.repeat(numbers, np.array([lacking[word] for word in repeated], dtype=np.int64)))
