"""Where torch computes, and in what precision."""

import functools
import logging
import os

import torch

from polyevent.errors import PolyeventError

log = logging.getLogger(__name__)

# oneDNN keeps a kernel for each of 1,024 batch shapes by default, which takes 2 GB when XLM-R is trained.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else the GPU when there is one that this build of torch can run on."""
    if name is None:
        return _default_device()
    if reason := _failure_on(name):
        raise PolyeventError(f"device {name!r} cannot be used here ({reason}). Choose cpu, or leave it out.")
    return torch.empty(0, device=name).device


@functools.cache
def _default_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if reason := _failure_on("cuda"):
        log.warning("Using the CPU, since torch %s cannot run on this GPU (%s).", torch.__version__, reason)
    return torch.device("cpu" if reason else "cuda")


def _failure_on(name: str) -> str | None:
    """Runs a kernel: a GPU that torch has no kernels for, such as Volta, is still listed and still allocates."""
    try:
        torch.ones(2, device=name).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        return str(error).strip().partition("\n")[0][:120] or type(error).__name__
    return None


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
