"""Letting a sentence leave the encoder early, when none of its words looks like a trigger."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.decoding import logit

# By the share of the layers passed: how far below the threshold's logit a sentence's likeliest word may be, to go on.
MARGINS = {0.25: 2.6, 0.6: 1.1}
SHORT_WORDS = 8  # a sentence of no more words never leaves: it costs little, and the exits misjudge such ones


class Exits(nn.Module):
    """A logistic regression on the states between two layers. It starts at even odds, so untrained it drops nothing."""

    def __init__(self, depths: list[int], width: int) -> None:
        super().__init__()
        margins = np.interp(np.array(depths) / (max(depths) + 1), list(MARGINS), list(MARGINS.values()))
        self.depths, self._margins = depths, dict(zip(depths, margins.tolist(), strict=True))
        self.weights = nn.Parameter(torch.zeros(len(depths), width))
        self.biases = nn.Parameter(torch.zeros(len(depths)))

    def floor(self, depth: int, threshold: float) -> float:
        """The logit that some word of a sentence must pass for the sentence to go on."""
        return logit(min(threshold, 0.5)) - self._margins[depth]

    def logits(self, depth: int, states: Tensor) -> Tensor:
        """With no gradient to the encoder. Not a matrix product, whose rounding would depend on the batch."""
        number = self.depths.index(depth)
        return (states.detach().float() * self.weights[number]).sum(dim=1) + self.biases[number]

    @staticmethod
    def loss(logits: Tensor, is_trigger: Tensor) -> Tensor:
        """`logits` has a row for each word and a column for each exit."""
        wanted = is_trigger[:, None].expand_as(logits)
        return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
