"""Writing chosen translations into source sentences."""

import functools
import itertools
from collections.abc import Mapping, Sequence

from polyevent.detectors.examples import NO_EVENT, Example
from polyevent.languages import UNSPACED
from polyevent.text.segment import segment

ENDING_SHARE = 0.001  # of a target's text: a word as frequent as this is grammar, where it ends a longer translation


@functools.lru_cache(1 << 17)
def _words_of(translation: str, lang: str, capital: bool) -> tuple[str, ...]:
    """A candidate as the target's text would be divided, so that one word may become several."""
    text = translation[:1].upper() + translation[1:] if capital else translation
    return tuple(text[start:end] for spans in segment(text, lang) for start, end in spans) or (text,)


def rewritten_with(
    examples: Sequence[Example], picked: list[int], endings: Mapping[str, frozenset[str]]
) -> tuple[list[Example], list[int]]:
    """The sentences with the picked candidates written in, and how many words each of their words became."""
    picks, rewritten = iter(picked), []
    counts: list[int] = []
    for example in examples:
        parts = [
            _words_of(example.candidates[i].words[pick - 1], example.target, word[0].isupper()) if pick else (word,)
            for (i, word), pick in zip(enumerate(example.words), picks, strict=False)
        ]
        rewritten.append(example.divided(parts))
        _unlabel_endings(rewritten[-1], parts, endings.get(example.target or "", frozenset()))
        counts += map(len, parts)
    return rewritten, counts


def _unlabel_endings(example: Example, parts: list[tuple[str, ...]], endings: frozenset[str]) -> None:
    """Without spaces, a segmenter cuts inflection off a word, as in 死亡|した and 杀害|了. It is not the trigger."""
    for group, end in zip(parts, itertools.accumulate(map(len, parts)), strict=True):
        for position in range(end - 1, end - len(group), -1):
            if example.words[position] not in endings or not UNSPACED.match(example.words[position]):
                break
            example.labels[position] = NO_EVENT
