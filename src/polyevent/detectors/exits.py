"""Letting a sentence leave the encoder early, when none of its words looks like a trigger."""

import torch
from torch import Tensor, nn
from torch.nn import functional

FLOOR = -4.0  # the logit that some word must reach for its sentence to go on


class Exits(nn.Module):
    """A logistic regression on the states between two layers. It starts at even odds, so untrained it drops nothing."""

    def __init__(self, depths: list[int], width: int) -> None:
        super().__init__()
        self.depths = depths
        self.weights = nn.Parameter(torch.zeros(len(depths), width))
        self.biases = nn.Parameter(torch.zeros(len(depths)))

    def logits(self, depth: int, states: Tensor) -> Tensor:
        """With no gradient to the encoder. Not a matrix product, whose rounding would depend on the batch."""
        number = self.depths.index(depth)
        return (states.detach().float() * self.weights[number]).sum(dim=1) + self.biases[number]

    @staticmethod
    def loss(logits: Tensor, is_trigger: Tensor) -> Tensor:
        """`logits` has a row for each word and a column for each exit."""
        wanted = is_trigger[:, None].expand_as(logits)
        return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
