"""The structure of a batch of sentences, as tensors."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from polyevent.detectors.examples import Example


class Sentences(NamedTuple):
    """The words of a batch are the rows of one matrix, in order. Users' detectors are given this too."""

    dependents: Tensor  # with `heads`, each arc's two rows
    heads: Tensor
    present: Tensor  # sentences × the longest's length: where there is a word
    sentence_ids: Tensor  # with `positions`, each word's place in `present`
    positions: Tensor
    features: tuple[Tensor, ...] = ()  # what the body's `featurise` gave, if it has one

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device, body: nn.Module | None = None) -> "Sentences":
        lengths = [len(example.words) for example in examples]
        arcs = [
            (first + position, first + head - 1)
            for example, first in zip(examples, itertools.accumulate(lengths, initial=0), strict=False)
            for position, head in enumerate(example.heads)
            if head
        ]
        present = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        tensors = (*torch.tensor(arcs, dtype=torch.long).reshape(-1, 2).T, present, *present.nonzero().T)
        features = featurise(examples) if (featurise := getattr(body, "featurise", None)) else ()
        return cls._make([*(tensor.to(device) for tensor in tensors), tuple(tensor.to(device) for tensor in features)])

    @property
    def lengths(self) -> list[int]:
        return self.present.sum(dim=1).tolist()

    def padded(self, states: Tensor) -> Tensor:
        """Sentences × the longest's length × width."""
        blank = states.new_zeros((*self.present.shape, states.shape[1]))
        return blank.index_put((self.sentence_ids, self.positions), states)

    def unpadded(self, padded: Tensor) -> Tensor:
        """As `padded[present]`, but with a size that export can foresee."""
        return padded[self.sentence_ids, self.positions]

    def window(self, states: Tensor, reach: int) -> Tensor:
        """Words × (2·reach + 1) × width: each word's neighbours, with zeros past the ends of its sentence."""
        padded = nn.functional.pad(self.padded(states), (0, 0, reach, reach))
        starts = self.sentence_ids * padded.shape[1] + self.positions
        rows = starts[:, None] + torch.arange(2 * reach + 1, device=states.device)
        return padded.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
