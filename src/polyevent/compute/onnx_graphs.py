"""Small computation graphs, which ONNX Runtime runs on one thread each.

A graph is always built here from plain arrays, and never read from a file. So a model cannot make ONNX Runtime load a
library or another file. The few protobuf fields are written directly, since `import onnx` alone takes half a second.
"""

import os
import struct
from collections.abc import Callable

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and this is read on import

import onnxruntime

onnxruntime.disable_telemetry_events()  # for builds that use Windows' event tracing instead

Function = Callable[..., np.ndarray]

IR_VERSION, OPERATOR_SETS = 10, {"": 21, "com.microsoft": 1}
ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
ATTRIBUTE_FIELDS = {float: (2, 1), int: (3, 2), str: (4, 3)}  # the field that holds the value, and the type's code


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, int | float | str | bytes]) -> bytes:
    """Protobuf's encoding of numbered fields. The numbers are those of onnx.proto."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value % 2**64)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


class Graph:
    """From fp32 arrays of any shape to one such array."""

    def __init__(self, inputs: int = 1) -> None:
        self.inputs = [f"input{number}" for number in range(inputs)]
        self._fields: list[tuple[int, bytes]] = []

    def add(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: int | float | str) -> str:
        """An input is an earlier output's name, or a constant. Gives the name of the output."""
        domain, _, kind = operator.rpartition(".")
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        described = [
            _message((1, name), (ATTRIBUTE_FIELDS[type(value)][0], value), (20, ATTRIBUTE_FIELDS[type(value)][1]))
            for name, value in attributes.items()
        ]
        output = f"value{len(self._fields)}"
        ends = [*((1, name) for name in names), (2, output)]
        self._fields.append((1, _message(*ends, (4, kind), *((5, part) for part in described), (7, domain))))
        return output

    def _constant(self, array: np.ndarray | np.generic) -> str:
        name, shape = f"constant{len(self._fields)}", [(1, size) for size in array.shape]
        tensor = _message(*shape, (2, ELEMENT_TYPES[array.dtype.name]), (8, name), (9, array.tobytes()))
        self._fields.append((5, tensor))
        return name

    def linear(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """`weight` has a row for each output, as in torch."""
        return self.add("Add", self.add("MatMul", value, weight.T), bias)

    def _serialised(self, output: str) -> bytes:
        floats = _message((1, _message((1, ELEMENT_TYPES["float32"]))))
        names = [*((11, name) for name in self.inputs), (12, output)]
        ends = [(number, _message((1, name), (2, floats))) for number, name in names]
        operator_sets = [(8, _message((1, domain), (2, version))) for domain, version in OPERATOR_SETS.items()]
        return _message((1, IR_VERSION), (7, _message((2, "graph"), *self._fields, *ends)), *operator_sets)

    def function(self, output: str) -> Function:
        """Safe to call from several threads. It computes on the caller's, and lets Python's others run meanwhile."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # its fusions are slower
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # each graph would keep its largest buffers
        session = onnxruntime.InferenceSession(self._serialised(output), options, ["CPUExecutionProvider"])
        session._model_bytes = None  # a second copy of the weights, kept only for changing providers
        inputs = self.inputs  # the function must not hold the graph, which is a third
        return lambda *arrays: session.run([output], dict(zip(inputs, arrays, strict=True)))[0]


def linear_function(weight: np.ndarray, bias: np.ndarray) -> Function:
    """Unlike NumPy's product, it starts no threads."""
    graph = Graph()
    return graph.function(graph.linear(graph.inputs[0], weight, bias))
