"""Training the early exits, which judge between layers whether a word looks like a trigger."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.examples import Example

LOSS_SCALE = 1e-3  # Adam gives the exits the same steps at any scale, and this one keeps them out of the clipped norm


class Exits(nn.Module):
    """A logistic regression on the states between two layers. It starts at even odds, so untrained it drops nothing."""

    def __init__(self, depths: list[int], width: int) -> None:
        super().__init__()
        self.depths = depths
        self.weights = nn.Parameter(torch.zeros(len(depths), width))
        self.biases = nn.Parameter(torch.zeros(len(depths)))

    def logits(self, depth: int, states: Tensor) -> Tensor:
        """With no gradient to the encoder."""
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
