"""Linear layers in 8-bit integers, which processors multiply three times as fast as fp32."""

import functools
from typing import NamedTuple

import numpy as np

from polyevent.compute.onnx_graphs import Graph

LIMIT = 127
ZERO = np.uint8(128)  # of unsigned integers


class IntegerWeights(NamedTuple):
    smoothing: np.ndarray  # a factor for each column of the input
    integers: np.ndarray  # inputs × outputs
    scales: np.ndarray  # for each output

    @classmethod
    def of(cls, weight: np.ndarray, ranges: np.ndarray) -> "IntegerWeights":
        """A few input columns have far larger `ranges` than the rest. As in SmoothQuant, the weights take half."""
        smoothing = np.sqrt(np.abs(weight).max(axis=0).clip(min=1e-6) / ranges.clip(min=1e-2))
        weight = weight / smoothing
        scales = np.abs(weight).max(axis=1).clip(min=1e-12) / LIMIT
        return cls(smoothing, np.ascontiguousarray((weight / scales[:, None]).round().astype(np.int8).T), scales)


def integer_product(graph: Graph, states: str, weights: IntegerWeights) -> str:
    """Each row of the input has a scale of its own, and the sums are exact, so no row affects another."""
    return _product(graph, states, weights, signed=_signed_sums_are_exact())


def _product(graph: Graph, states: str, weights: IntegerWeights, signed: bool) -> str:
    smoothed = graph.add("Mul", states, weights.smoothing)
    largest = graph.add("ReduceMax", graph.add("Abs", smoothed), np.array([-1], np.int64))
    row_scales = graph.add("Max", graph.add("Mul", largest, np.float32(1 / LIMIT)), np.float32(1e-12))
    scaled = graph.add("Mul", smoothed, graph.add("Reciprocal", row_scales))
    rows = graph.add("QuantizeLinear", scaled, np.float32(1), ZERO)
    integers, zero = (weights.integers, np.int8(0)) if signed else (weights.integers.view(np.uint8) ^ ZERO, ZERO)
    return graph.add("com.microsoft.MatMulIntegerToFloat", rows, integers, row_scales, weights.scales, ZERO, zero)


@functools.cache
def _signed_sums_are_exact() -> bool:
    """x86 without VNNI adds pairs of such products in 16 bits, which overflow. Unsigned weights are slower but safe."""
    graph, ones = Graph(), np.ones((64, 64), np.float32)
    multiply = graph.function(_product(graph, graph.inputs[0], IntegerWeights.of(ones, ones[0]), signed=True))
    return np.allclose(multiply(ones), ones @ ones)
