"""The detector's first layer: a vector for each word, from static vectors or from an encoder."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn

from polyevent.detectors.examples import NO_EVENT, Example
from polyevent.detectors.selector import Choice
from polyevent.hardware import mixed_precision
from polyevent.languages import UNSPACED
from polyevent.lexicon.space import SharedSpace
from polyevent.lexicon.spelling import simplified
from polyevent.parsing.segment import segment

if TYPE_CHECKING:
    from polyevent.lexicon.encoder import Encoder

PADDING_STEP = 4


class Reading(NamedTuple):
    states: Tensor  # a row for each word of the batch
    examples: Sequence[Example]  # the sentences as they were read
    credit: Tensor | None = None  # ones to weigh each word's loss by, which pass a gradient to the selector


class VectorReader(nn.Module):
    """`liu2019`: the vector of each word, or of its chosen translation."""

    def __init__(self, space: SharedSpace, device: torch.device) -> None:
        super().__init__()
        self.space, self.device, self.width = space, device, space.dimensions()

    def forward(self, examples: Sequence[Example], choice: Choice | None) -> Reading:
        if choice is None:
            vectors = self._lookup(examples)
        else:
            options = choice.options
            vectors = choice.weights[:, :1] * options.words + (choice.weights[:, 1:, None] * options.candidates).sum(1)
        return Reading(vectors * self.width**0.5, examples)

    def padded_length(self, example: Example) -> int:
        return 0  # nothing is padded

    def _lookup(self, examples: Sequence[Example]) -> Tensor:
        runs = itertools.groupby(examples, lambda example: example.lang)
        blocks = [self.space.lookup(lang, [word for example in run for word in example.words]) for lang, run in runs]
        return torch.cat([torch.from_numpy(block) for block in blocks]).to(self.device)


@functools.lru_cache(1 << 17)
def _words_of(translation: str, lang: str, capital: bool) -> tuple[str, ...]:
    """A candidate as the target's text would be divided, so that one word may become several."""
    text = translation[:1].upper() + translation[1:] if capital else translation
    return tuple(text[start:end] for spans in segment(text, lang) for start, end in spans) or (text,)


def windows(length: int, size: int) -> list[tuple[int, int, int]]:
    """Overlapping windows as (start, first kept, end of kept): each position is kept once, away from the edges."""
    if length <= size:
        return [(0, 0, length)]
    starts = [*range(0, length - size, max(size // 2, 1)), length - size]
    cuts = [0, *((earlier + size + later) // 2 for earlier, later in itertools.pairwise(starts)), length]
    return list(zip(starts, cuts, cuts[1:], strict=False))


class EncoderReader(nn.Module):
    """`encoder`: the mean state of each word's subwords, after the chosen translations are written in."""

    def __init__(self, encoder: "Encoder", endings: Mapping[str, frozenset[str]] | None = None) -> None:
        """`endings` are, by target, the words that are left out of a trigger when its translation ends in them."""
        super().__init__()
        self.encoder, self.width, self.endings = encoder, encoder.width, endings or {}

    def forward(self, examples: Sequence[Example], choice: Choice | None) -> Reading:
        credit = None
        if choice is not None:
            examples, counts = _translated(examples, choice.picked, self.endings)
            credit = choice.credit.index_select(0, self._owners(counts))
        words = list(map(self._subwords, examples))
        owners = self._owners([len(word) for sentence in words for word in sentence])
        states = self._encode([list(itertools.chain.from_iterable(sentence)) for sentence in words])
        sizes = owners.bincount()
        return Reading(
            states.new_zeros(len(sizes), self.width).index_add(0, owners, states) / sizes[:, None], examples, credit
        )

    def padded_length(self, example: Example) -> int:
        """Sentences that share this are padded alike in any batch, so that rounding gives each the same result."""
        return self._padded(sum(map(len, self._subwords(example))))

    def _padded(self, subwords: int) -> int:
        step = 1 if self.training else PADDING_STEP
        return min(-(-subwords // step) * step, self.encoder.window) + len(self.encoder.opening + self.encoder.closing)

    def _subwords(self, example: Example) -> list[tuple[int, ...]]:
        return [self.encoder.subwords(simplified(word, example.lang)) for word in example.words]

    def _owners(self, counts: list[int]) -> Tensor:
        return torch.repeat_interleave(torch.tensor(counts)).to(self.encoder.device)

    def _encode(self, sentences: list[list[int]]) -> Tensor:
        """The last layer's state for every subword, in order."""
        encoder, device = self.encoder, self.encoder.device
        rows: list[list[int]] = []
        kept: list[tuple[int, int, int]] = []
        for ids in sentences:
            for start, first, stop in windows(len(ids), encoder.window):
                kept.append((len(rows), first - start + len(encoder.opening), stop - first))
                rows.append([*encoder.opening, *ids[start : start + encoder.window], *encoder.closing])
        longest = self._padded(max(map(len, sentences)))
        padded = torch.tensor([row + [0] * (longest - len(row)) for row in rows], device=device)
        present = torch.arange(longest, device=device) < torch.tensor(list(map(len, rows)), device=device)[:, None]
        places = torch.tensor([row * longest + first + i for row, first, n in kept for i in range(n)], device=device)
        with mixed_precision(device):
            states = encoder.network(input_ids=padded, attention_mask=present).last_hidden_state
        return states.flatten(0, 1).index_select(0, places).float()


def _translated(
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
