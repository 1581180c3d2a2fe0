"""An encoder's linear layers in 8-bit integers, for processors that multiply those twice as fast as bf16."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from polyevent.encoders.encoder import Encoder

LIMIT = 127


class IntegerLinear(nn.Module):
    """Each row of the input has a scale of its own, and the sums are exact, so no row affects another."""

    def __init__(self, layer: nn.Linear, ranges: Tensor) -> None:
        """A few input columns are far larger than the rest. As in SmoothQuant, the weights take half of that."""
        super().__init__()
        weight = layer.weight.detach().float()
        self.smoothing = (weight.abs().amax(dim=0).clamp(min=1e-6) / ranges.clamp(min=1e-2)).sqrt()
        weight = weight / self.smoothing
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / LIMIT
        self.weight = (weight / self.scales[:, None]).round().to(torch.int8).T.contiguous()
        self.bias = layer.bias.detach().float()

    def forward(self, states: Tensor) -> Tensor:
        smoothed = states.to(torch.float32, copy=True).mul_(self.smoothing)
        scales = (
            torch.maximum(smoothed.amax(dim=1, keepdim=True), -smoothed.amin(dim=1, keepdim=True)).clamp_(min=1e-12)
            / LIMIT
        )
        sums = torch._int_mm(smoothed.mul_(1 / scales).round_().to(torch.int8), self.weight).float()
        return torch.addcmul(self.bias, sums.mul_(scales), self.scales, out=sums).to(states.dtype)


def linear_layers(encoder: "Encoder") -> dict[str, nn.Linear]:
    return {name: layer for name, layer in encoder.network.named_modules() if type(layer) is nn.Linear}


@contextmanager
def record_input_ranges(encoder: "Encoder") -> Iterator[dict[str, Tensor]]:
    """For each linear layer, the largest size in each column of what it reads during the block."""
    ranges: dict[str, Tensor] = {}

    def record(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        largest = inputs[0].abs().amax(dim=0).float()
        ranges[name] = torch.maximum(largest, ranges.get(name, largest))

    with ExitStack() as hooks:
        for name, layer in linear_layers(encoder).items():
            hooks.enter_context(layer.register_forward_pre_hook(partial(record, name)))
        yield ranges


def has_fast_int8(device: torch.device) -> bool:
    """torch needs AVX-512 VNNI to be quick. Held to older instructions, oneDNN overflows, which the trial shows."""
    if device.type != "cpu" or not torch.cpu.get_capabilities().get("avx512_vnni"):
        return False
    full = torch.full((64, 64), LIMIT, dtype=torch.int8)
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and bool(
        (torch._int_mm(full, full) == 64 * LIMIT**2).all()
    )


def quantise(encoder: "Encoder", ranges: Mapping[str, Tensor]) -> None:
    for name, layer in linear_layers(encoder).items():
        encoder.network.set_submodule(name, IntegerLinear(layer, ranges[name]))
