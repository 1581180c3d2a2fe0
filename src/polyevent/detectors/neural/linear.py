"""Linear layers over a batch's words, in as few and as regular products as they allow."""

import torch
from torch import Tensor, nn
from torch.nn import functional

ROW_STEP = 64  # oneDNN compiles a kernel for each new shape, which can take a third as long as the product


def fused_linear(states: Tensor, *layers: nn.Linear) -> tuple[Tensor, ...]:
    """Each layer's output for the same states."""
    weight, bias = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
    outputs = functional.linear(functional.pad(states, (0, 0, 0, -states.shape[0] % ROW_STEP)), weight, bias)
    return outputs[: states.shape[0]].split([layer.out_features for layer in layers], dim=1)
