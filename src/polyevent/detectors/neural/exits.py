"""Letting a sentence leave the encoder early, when none of its words looks like a trigger."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.decoding import logit
from polyevent.detectors.examples import Example

# By the share of the layers passed: how far below the threshold's logit a sentence's likeliest word may be, to go on.
MARGINS = {0.25: 2.6, 0.6: 1.1}
LOSS_SCALE = 1e-3  # Adam gives the exits the same steps at any scale, and this one keeps them out of the clipped norm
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
    def loss(logits: Tensor, examples: Sequence[Example]) -> Tensor:
        """`logits` has a row for each word and a column for each exit."""
        is_trigger = logits.new_tensor([bool(label.types) for example in examples for label in example.labels])
        wanted = is_trigger[:, None].expand_as(logits)
        is_complete = logits.new_tensor([e.supervision.is_complete for e in examples for _ in e.labels])
        is_known = is_trigger.maximum(is_complete)[:, None]
        return LOSS_SCALE * functional.binary_cross_entropy_with_logits(logits, wanted, is_known, reduction="sum")
