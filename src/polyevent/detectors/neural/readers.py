"""The detector's first layer: a vector for each word, from static vectors or from an encoder.

A reader's `featurise` methods turn sentences into the tensors that its `forward` reads.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.examples import Example
from polyevent.detectors.neural.exits import SHORT_WORDS, Exits
from polyevent.detectors.neural.rewriting import rewritten_with
from polyevent.detectors.neural.selector import Choice, word_vectors
from polyevent.encoders.packing import PackedTokens
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.text.spelling import simplified

if TYPE_CHECKING:
    from polyevent.encoders.encoder import Encoder


class Subwords(NamedTuple):
    tokens: PackedTokens  # of the encoder's windows
    rows: Tensor  # for each subword, the token that stands for it
    word_ids: Tensor  # and its word
    counts: Tensor  # each word's number of subwords
    stays: Tensor  # for each word, whether its sentence is too short to leave early

    def pooled(self, values: Tensor) -> Tensor:
        """From a row for each token, each word's mean."""
        subwords = values.index_select(0, self.rows).float()
        sums = subwords.new_zeros(self.counts.shape[0], values.shape[1]).index_add(0, self.word_ids, subwords)
        return sums / self.counts[:, None]


ReaderInputs = Subwords | Tensor


class TranslatedBatch(NamedTuple):
    inputs: ReaderInputs
    examples: Sequence[Example]  # the sentences as they are read
    credit: Tensor | float = 1.0  # ones to weigh each word's loss by, which pass a gradient to the selector


class WordStates(NamedTuple):
    states: Tensor  # a row for each word of the batch
    exit_logits: Tensor | None = None  # in training, words × exits


class VectorReader(nn.Module):
    """`liu2019`: the vector of each word, or of its chosen translation."""

    def __init__(self, space: SharedSpace, device: torch.device) -> None:
        super().__init__()
        self.space, self.device, self.width = space, device, space.dimensions()

    def featurise(self, examples: Sequence[Example], one_group: bool = False) -> Tensor:
        return torch.from_numpy(word_vectors(examples, self.space)).to(self.device)

    def featurise_translated(self, examples: Sequence[Example], choice: Choice) -> TranslatedBatch:
        options = choice.options
        vectors = choice.weights[:, :1] * options.words + (choice.weights[:, 1:, None] * options.candidates).sum(1)
        return TranslatedBatch(vectors, examples)

    def forward(self, vectors: Tensor, threshold: float | None = None) -> WordStates:
        return WordStates(vectors * self.width**0.5)


def windows(length: int, size: int) -> list[tuple[int, int, int]]:
    """Overlapping windows as (start, first kept, end of kept): each position is kept once, away from the edges."""
    if length <= size:
        return [(0, 0, length)]
    starts = [*range(0, length - size, max(size // 2, 1)), length - size]
    cuts = [0, *((earlier + size + later) // 2 for earlier, later in itertools.pairwise(starts)), length]
    return list(zip(starts, cuts, cuts[1:], strict=False))


class EncoderReader(nn.Module):
    """`encoder`: the mean state of each word's subwords, after the chosen translations are written in."""

    def __init__(
        self, encoder: "Encoder", exits: Exits | None, endings: Mapping[str, frozenset[str]] | None = None
    ) -> None:
        """`endings` are, by target, the words that are left out of a trigger when its translation ends in them."""
        super().__init__()
        self.encoder, self.width, self.endings = encoder, encoder.width, endings or {}
        self.exits = exits
        self.ranges: dict[str, Tensor] = {}  # of the linear layers' inputs, measured after training

    @property
    def device(self) -> torch.device:
        return self.encoder.device

    def featurise(self, examples: Sequence[Example], one_group: bool = False) -> Subwords:
        """With `one_group`, all windows are padded to one length."""
        encoder, sequences, offset = self.encoder, [], 0
        rows, counts, stays = list[int](), list[int](), list[bool]()
        for example in examples:
            words = [encoder.subwords(simplified(word, example.lang)) for word in example.words]
            counts += map(len, words)
            stays += [len(words) <= SHORT_WORDS] * len(words)
            ids = list(itertools.chain.from_iterable(words))
            for start, first, stop in windows(len(ids), encoder.window):
                shift = offset + len(encoder.opening) - start
                rows += range(shift + first, shift + stop)
                sequences.append([*encoder.opening, *ids[start : start + encoder.window], *encoder.closing])
                offset += len(sequences[-1])
        sizes = torch.tensor(counts)
        tensors = (torch.tensor(rows), torch.repeat_interleave(sizes), sizes, torch.tensor(stays))
        return Subwords(encoder.pack(sequences, one_group), *(tensor.to(self.device) for tensor in tensors))

    def featurise_translated(self, examples: Sequence[Example], choice: Choice) -> TranslatedBatch:
        rewritten, counts = rewritten_with(examples, choice.picked, self.endings)
        originals = torch.repeat_interleave(torch.tensor(counts)).to(self.device)
        credit = choice.credit.index_select(0, originals)
        return TranslatedBatch(self.featurise(rewritten, one_group=True), rewritten, credit)

    def forward(self, subwords: Subwords, threshold: float | None = None) -> WordStates:
        """Given a `threshold`, a sentence leaves early if none of its words is likely to reach it."""
        exit_logits = []

        def exit_hook(depth: int, states: Tensor, reached: Tensor) -> Tensor | None:
            if not (self.exits and depth in self.exits.depths and (self.training or threshold)):
                return None
            blank = torch.zeros(len(subwords.tokens.ids), device=states.device)
            logits = subwords.pooled(blank.index_copy(0, reached, self.exits.logits(depth, states))[:, None])
            if threshold is None:
                exit_logits.append(logits)
                return None
            going = subwords.stays | (logits[:, 0] > self.exits.floor(depth, threshold))
            return blank.bool().index_copy(0, subwords.rows, going[subwords.word_ids])

        with mixed_precision(self.device, self.encoder.network.dtype == torch.float32):
            states = self.encoder(subwords.tokens, exit_hook)
        return WordStates(subwords.pooled(states), torch.cat(exit_logits, dim=1) if exit_logits else None)
