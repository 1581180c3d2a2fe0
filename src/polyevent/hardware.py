"""Where torch computes, and in what precision."""

import os

import torch

from polyevent.errors import PolyeventError

# oneDNN keeps a kernel for each of 1,024 batch shapes by default, which takes 2 GB when XLM-R is trained.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else the GPU when there is one."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise PolyeventError(f"device {name!r} cannot be used here. Choose cpu, or leave it out.") from error


def tagging_precision(device: torch.device) -> torch.dtype:
    """bf16 on hardware that has it. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """Computes in that precision with weights that stay fp32."""
    return torch.autocast(device.type, torch.bfloat16, enabled and tagging_precision(device) == torch.bfloat16)
