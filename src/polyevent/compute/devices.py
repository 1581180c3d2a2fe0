"""Where torch computes, and in what precision."""

import functools
import logging
import os
import re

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
    try:
        device = torch.device(name)
        if device.type == "cuda" and torch.cuda.is_available() and (reason := _unsupported(device)):
            raise PolyeventError(f"device {name!r}: {reason}. Choose cpu, or install a build of torch for this GPU.")
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise PolyeventError(f"device {name!r} cannot be used here. Choose cpu, or leave it out.") from error


@functools.cache
def _default_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if reason := _unsupported(torch.device("cuda")):
        log.warning("Using the CPU: %s.", reason)
    return torch.device("cpu" if reason else "cuda")


def _unsupported(gpu: torch.device) -> str | None:
    """A binary (sm_80) runs on its own generation from that revision on, and PTX (compute_80) on any later GPU."""
    built = re.findall(r"(sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))  # ROCm's are named otherwise
    major, minor = torch.cuda.get_device_capability(gpu)
    kinds = [
        kind for kind, arch in built if int(arch) <= 10 * major + minor and (kind != "sm" or int(arch) // 10 == major)
    ]
    if kinds or not built:
        return None
    return f"torch {torch.__version__} has no kernels for this GPU, of compute capability {major}.{minor}"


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
