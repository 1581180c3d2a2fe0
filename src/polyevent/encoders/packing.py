"""Many token sequences as tensors with a row for each token, so that only attention works on padding."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

LENGTH_STEP = 8


class PaddedGroups(NamedTuple):
    """The sequences in groups of one padded length."""

    groups: list[tuple[Tensor, Tensor]]  # sequences × length: the row of each place's token, and whether it has one
    places: Tensor  # each token's place among those of all groups
    positions: Tensor  # each token's position in its sequence

    @classmethod
    def of(cls, lengths: np.ndarray, max_length: int, one_group: bool, device: torch.device) -> "PaddedGroups":
        """Without `one_group` a sequence's padding depends on it alone, so rounding treats it alike in any batch."""
        firsts = np.cumsum(lengths) - lengths
        rounded = np.full_like(lengths, lengths.max()) if one_group else -(-lengths // LENGTH_STEP) * LENGTH_STEP
        padded, groups = np.minimum(rounded, max_length), []
        places, offset = np.empty(lengths.sum(), dtype=np.int64), 0
        for length in np.unique(padded):
            present = np.arange(length) < lengths[padded == length, None]
            rows = (firsts[padded == length, None] + np.arange(length)) * present
            places[rows[present]] = offset + np.flatnonzero(present)
            offset += present.size
            groups.append((torch.from_numpy(rows).to(device), torch.from_numpy(present).to(device)))
        positions = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
        return cls(groups, torch.from_numpy(places).to(device), torch.from_numpy(positions).to(device))

    def unpadded(self, outputs: Sequence[Tensor]) -> Tensor:
        """From a padded output for each group, a row for each token, in order."""
        return torch.cat([output.flatten(0, 1) for output in outputs]).index_select(0, self.places)


class PackedTokens(NamedTuple):
    ids: Tensor  # one sequence after another
    layout: PaddedGroups

    @classmethod
    def of(
        cls, sequences: Sequence[Sequence[int]], max_length: int, one_group: bool, device: torch.device
    ) -> "PackedTokens":
        ids = torch.tensor(list(itertools.chain.from_iterable(sequences)), device=device)
        return cls(ids, PaddedGroups.of(np.array(list(map(len, sequences))), max_length, one_group, device))
