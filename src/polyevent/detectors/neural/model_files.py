"""The files of a neural model's folder."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from polyevent.errors import PolyeventError

WEIGHTS, VECTORS, ENCODER = "detector.safetensors", "vectors", "encoder"
RANGES, PLUGIN_FILE = "ranges.safetensors", "detector.py"


def read_weights(folder: Path, shapes: Mapping[str, tuple[int, ...]] | None = None) -> dict[str, np.ndarray]:
    """Those outside the encoder."""
    path = folder / WEIGHTS
    try:
        # Format 1 had only graph layers, and named them so.
        weights = {re.sub(r"^graph\.", "body.layers.", name): value for name, value in load_file(path).items()}
        if shapes and {name: value.shape for name, value in weights.items()} != shapes:
            raise ValueError("its layers are not the card's")
    except (SafetensorError, ValueError, TypeError, OSError) as error:
        reason = str(error).splitlines()[0]
        raise PolyeventError(f"{path}: cannot be loaded ({reason}). Copy the whole model again.") from error
    return weights
