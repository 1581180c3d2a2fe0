"""The detector's first layer: a vector for each word, from static vectors or from an encoder."""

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
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.text.spelling import simplified

if TYPE_CHECKING:
    from polyevent.encoders.encoder import Encoder


class Reading(NamedTuple):
    states: Tensor  # a row for each word of the batch
    examples: Sequence[Example]  # the sentences as they were read
    credit: Tensor | None = None  # ones to weigh each word's loss by, which pass a gradient to the selector
    early: Tensor | None = None  # in training, each word's logit at each exit


class VectorReader(nn.Module):
    """`liu2019`: the vector of each word, or of its chosen translation."""

    def __init__(self, space: SharedSpace, device: torch.device) -> None:
        super().__init__()
        self.space, self.device, self.width = space, device, space.dimensions()

    def forward(self, examples: Sequence[Example], choice: Choice | None, threshold: float = 0.5) -> Reading:
        if choice is None:
            vectors = torch.from_numpy(word_vectors(examples, self.space)).to(self.device)
        else:
            options = choice.options
            vectors = choice.weights[:, :1] * options.words + (choice.weights[:, 1:, None] * options.candidates).sum(1)
        return Reading(vectors * self.width**0.5, examples)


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

    def forward(self, examples: Sequence[Example], choice: Choice | None, threshold: float = 0.5) -> Reading:
        """Outside training, a sentence leaves early if none of its words is likely to reach `threshold`."""
        credit, early = None, []
        if choice is not None:
            examples, counts = rewritten_with(examples, choice.picked, self.endings)
            credit = choice.credit.index_select(0, self._owners(counts))

        words = [[self.encoder.subwords(simplified(word, own.lang)) for word in own.words] for own in examples]
        owners = self._owners([len(word) for sentence in words for word in sentence])
        rows, places = self._windows([list(itertools.chain.from_iterable(sentence)) for sentence in words])
        sizes = owners.bincount()[:, None]
        short = torch.tensor([len(own) <= SHORT_WORDS for own in words for _ in own], device=owners.device)

        def pooled(values: Tensor) -> Tensor:
            own = values.index_select(0, places).float()
            return own.new_zeros(len(sizes), own.shape[1]).index_add(0, owners, own) / sizes

        def watch(depth: int, states: Tensor, reached: Tensor) -> Tensor | None:
            if not self.exits or depth not in self.exits.depths:
                return None
            blank = torch.zeros(sum(map(len, rows)), device=states.device)
            logits = pooled(blank.index_copy(0, reached, self.exits.logits(depth, states))[:, None])
            if self.training:
                early.append(logits)
                return None
            going = short | (logits[:, 0] > self.exits.floor(depth, threshold))
            return blank.bool().index_copy(0, places, going[owners])

        with mixed_precision(self.encoder.device, self.encoder.network.dtype == torch.float32):
            states = self.encoder.states(rows, watch)
        return Reading(pooled(states), examples, credit, torch.cat(early, dim=1) if early else None)

    def _owners(self, counts: list[int]) -> Tensor:
        return torch.repeat_interleave(torch.tensor(counts)).to(self.encoder.device)

    def _windows(self, sentences: list[list[int]]) -> tuple[list[list[int]], Tensor]:
        """The sequences to encode, and the place among their tokens that stands for each subword."""
        encoder, rows, offset = self.encoder, [], 0
        places: list[int] = []
        for ids in sentences:
            for start, first, stop in windows(len(ids), encoder.window):
                shift = offset + len(encoder.opening) - start
                places += range(shift + first, shift + stop)
                rows.append([*encoder.opening, *ids[start : start + encoder.window], *encoder.closing])
                offset += len(rows[-1])
        return rows, torch.tensor(places, device=encoder.device)
