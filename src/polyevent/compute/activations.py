"""From logits to probabilities, without torch."""

from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor


def softmax(logits: Array, library: ModuleType = np) -> Array:
    powers = library.exp(logits - library.amax(logits, axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
