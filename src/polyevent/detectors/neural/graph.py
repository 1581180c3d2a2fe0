"""The gated graph convolution."""

import torch
from torch import Tensor, nn

from polyevent.detectors.neural.linear import fused_linear


class GraphLayer(nn.Module):
    """h′_u = ReLU(Σ_v σ(h_v·U_L + d_L) (W_L h_v + b_L)), over three kinds of edge L: along an arc, against it, self."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.messages = nn.Linear(inputs, 3 * outputs)
        self.gates = nn.Linear(inputs, 3)

    def forward(self, states: Tensor, dependents: Tensor, heads: Tensor) -> Tensor:
        """`states` holds all the words of a batch; arc i runs from word `heads[i]` to word `dependents[i]`."""
        messages, gates = fused_linear(states, self.messages, self.gates)
        sent = messages.unflatten(1, (3, -1)) * torch.sigmoid(gates)[..., None]
        along, against, itself = sent.unbind(dim=1)
        received = itself.index_add(0, dependents, along.index_select(0, heads))
        return torch.relu(received.index_add(0, heads, against.index_select(0, dependents)))
