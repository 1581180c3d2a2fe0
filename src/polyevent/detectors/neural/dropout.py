"""Dropout that draws eight decisions from each random number. torch's own takes a fifth of a CPU training step."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = min(round(rate * 256), 255)  # of a byte's values

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return states
        count = states.numel()
        draws = torch.empty(-(-count // 8), dtype=torch.int64, device=states.device).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[:count].view(states.shape).clamp_(self.dropped - 1, self.dropped)
        return states * kept.sub_(self.dropped - 1).to(states.dtype).mul_(256 / (256 - self.dropped))


def quicken_dropout(network: nn.Module) -> None:
    """Replace each of torch's dropout layers, unless its owner reads the rate to apply it itself."""
    for owner in list(network.modules()):
        for name, child in owner.named_children():
            if type(child) is nn.Dropout and child.p and "attention" not in type(owner).__name__.lower():
                setattr(owner, name, Dropout(child.p))
