"""Whether work stays on the CPU, and on how many threads. Found without importing torch, which takes seconds."""

import ctypes
import importlib.util
import os
from pathlib import Path

CUDA_DRIVER = "nvcuda.dll" if os.name == "nt" else "libcuda.so.1"
ROCM_DRIVER = Path("/dev/kfd")
SPINS = 1000  # libgomp's own default is 300,000


def default_threads() -> int:
    """`OMP_NUM_THREADS` if it is set, as for torch, or else the cores that this process may use."""
    if (stated := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(stated):
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spin_briefly() -> None:
    """Make torch's idle threads sleep soon. Call it before torch is imported.

    While one spins, the thread that it waits for cannot have its core, so beside one busy program an encoder trains at
    half the speed that it could. Waking costs an encoder nothing, but slows a small network by a third.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", str(SPINS))


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def stays_on_cpu(device: str | None) -> bool:
    """Whether `choose_device` would give the CPU. torch is asked only if it may have a GPU to use."""
    if device == "cpu" or not has_torch():
        return device in (None, "cpu")
    if device is None and not _has_gpu_driver():
        return True
    from polyevent.compute.devices import choose_device

    return choose_device(device).type == "cpu"


def _has_gpu_driver() -> bool:
    try:
        ctypes.CDLL(CUDA_DRIVER)
    except OSError:
        return ROCM_DRIVER.exists()
    return True
