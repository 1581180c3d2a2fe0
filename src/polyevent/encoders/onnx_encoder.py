"""A saved encoder of BERT's architecture, run on the CPU by ONNX Runtime, with neither torch nor Transformers."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, PositiveInt
from safetensors import safe_open
from safetensors.numpy import load_file, save

from polyevent.compute.onnx_graphs import Function, Graph
from polyevent.encoders.quantised import IntegerWeights, integer_product
from polyevent.encoders.subword_table import SubwordTable
from polyevent.encoders.subwords import load_splitter, max_length_of
from polyevent.errors import PolyeventError

CONFIG, TOKENIZER, WEIGHTS, INTEGERS = "config.json", "tokenizer.json", "model.safetensors", "int8.safetensors"
ROBERTAS = ("camembert", "roberta", "xlm-roberta")  # their positions start after the padding token's number
ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "gelu_pytorch_tanh": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}
# A layer's products, each with the linear layers that read the same input.
PRODUCTS = {
    "projections": [f"attention.self.{name}" for name in ("query", "key", "value")],
    **{name: [f"{name}.dense"] for name in ("attention.output", "intermediate", "output")},
}

Layer = Callable[[Sequence[np.ndarray]], list[np.ndarray]]  # for each sequence, tokens × width


class EncoderConfig(BaseModel):
    """The part of Transformers' configuration that is read here."""

    model_type: str
    is_decoder: bool = False
    hidden_act: Any = "gelu"
    layer_norm_eps: float = 1e-12
    max_position_embeddings: PositiveInt = 512
    num_attention_heads: PositiveInt = 12
    num_hidden_layers: PositiveInt = 12
    pad_token_id: Any = 1


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except PolyeventError:
        raise
    except Exception as error:  # `tokenizers`, `safetensors` and ONNX Runtime raise nothing narrower
        reason = str(error).strip().partition("\n")[0]
        raise PolyeventError(f"{path}: cannot be loaded ({reason:.200}). Copy the whole model again.") from error


def runnable_config(folder: Path) -> EncoderConfig | None:
    """None for an encoder that only Transformers can run."""
    with _reading(folder / CONFIG) as path:
        config = EncoderConfig.model_validate_json(path.read_bytes())
    is_bert = config.model_type in ("bert", *ROBERTAS) and not config.is_decoder
    return config if is_bert and str(config.hidden_act) in ACTIVATIONS else None


class _Weights:
    """Each tensor is read when it is asked for."""

    def __init__(self, folder: Path, ranges: Path | None) -> None:
        self._integers = self._ranges = None
        with _reading(folder / WEIGHTS) as path:
            self._file = safe_open(path, "numpy")
        if ranges:
            with _reading(ranges):
                self._ranges = load_file(ranges)
        if ranges and (folder / INTEGERS).exists():
            with _reading(folder / INTEGERS) as path:
                self._integers = safe_open(path, "numpy")

    def floats(self, name: str) -> np.ndarray:
        return self._file.get_tensor(name).astype(np.float32)

    def joined(self, depth: int, product: str, part: str) -> np.ndarray:
        return np.concatenate([self.floats(f"encoder.layer.{depth}.{name}.{part}") for name in PRODUCTS[product]])

    def integers(self, depth: int, product: str) -> IntegerWeights | None:
        """None for an encoder that computes in fp32."""
        if self._integers:
            return IntegerWeights._make(map(self._integers.get_tensor, _integer_names(depth, product)))
        if self._ranges is None:
            return None
        ranges = self._ranges[f"encoder.layer.{depth}.{PRODUCTS[product][0]}"]
        return IntegerWeights.of(self.joined(depth, product, "weight"), ranges)


def _integer_names(depth: int, product: str) -> list[str]:
    return [f"{depth}.{product}.{field}" for field in IntegerWeights._fields]


def save_integers(folder: Path, ranges: Path) -> None:
    """Add the 8-bit weights to a saved encoder. Without them it gives the same states, but takes longer to load."""
    if config := runnable_config(folder):
        weights, tensors = _Weights(folder, ranges), dict[str, np.ndarray]()
        for depth in range(config.num_hidden_layers):
            for product in PRODUCTS:
                tensors.update(zip(_integer_names(depth, product), weights.integers(depth, product) or (), strict=True))
        (folder / INTEGERS).write_bytes(save(tensors))


class OnnxEncoder:
    """Safe to call from several threads."""

    def __init__(self, folder: Path, config: EncoderConfig, ranges: Path | None = None) -> None:
        """With the file of its linear layers' input `ranges`, those layers compute in 8-bit integers."""
        with _reading(folder / TOKENIZER) as path:
            self.splitter = load_splitter(path, max_length_of(config))
        with _reading(folder):
            weights, graph = _Weights(folder, ranges), Graph()
            self._table = SubwordTable(folder / WEIGHTS)
            self.width: int = self._table.width
            first = config.pad_token_id + 1 if config.model_type in ROBERTAS else 0
            segment = weights.floats("embeddings.token_type_embeddings.weight")[0]
            self._positions = weights.floats("embeddings.position_embeddings.weight")[first:] + segment
            self._normalise = graph.function(_layer_norm(graph, graph.inputs[0], weights, "embeddings", config))
            attend = _attention(self.width, config.num_attention_heads)
            self.layers = [_layer(weights, depth, attend, config) for depth in range(config.num_hidden_layers)]

    def embedded(self, ids: Sequence[int]) -> np.ndarray:
        """One sequence, as the first of `layers` reads it."""
        return self._normalise(self._table.rows(ids) + self._positions[: len(ids)])


def _layer_norm(graph: Graph, states: str, weights: _Weights, block: str, config: EncoderConfig) -> str:
    scale, shift = (weights.floats(f"{block}.LayerNorm.{part}") for part in ("weight", "bias"))
    return graph.add("LayerNormalization", states, scale, shift, epsilon=config.layer_norm_eps)


def _attention(width: int, heads: int) -> Function:
    """From 1 × tokens × (query, key and value), to 1 × tokens × width."""
    graph = Graph()
    bounds = [np.array([[part * width], [(part + 1) * width], [2]], np.int64) for part in range(3)]
    parts = [graph.add("Slice", graph.inputs[0], *start_stop_axis) for start_stop_axis in bounds]
    return graph.function(graph.add("com.microsoft.MultiHeadAttention", *parts, num_heads=heads))


def _layer(weights: _Weights, depth: int, attend: Function, config: EncoderConfig) -> Layer:
    """Attention reads each sequence alone, and all else each token alone. So no bit depends on the other sequences."""

    def linear(graph: Graph, states: str, product: str) -> str:
        bias = weights.joined(depth, product, "bias")
        if integers := weights.integers(depth, product):
            return graph.add("Add", integer_product(graph, states, integers), bias)
        return graph.linear(states, weights.joined(depth, product, "weight"), bias)

    def added(graph: Graph, states: str, update: str, product: str) -> str:
        total = graph.add("Add", linear(graph, update, product), states)
        return _layer_norm(graph, total, weights, f"encoder.layer.{depth}.{product}", config)

    before, after, (activation, attributes) = Graph(), Graph(inputs=2), ACTIVATIONS[config.hidden_act]
    project = before.function(linear(before, before.inputs[0], "projections"))
    middle = added(after, after.inputs[0], after.inputs[1], "attention.output")
    inner = after.add(activation, linear(after, middle, "intermediate"), **attributes)
    finish = after.function(added(after, middle, inner, "output"))

    def layer(sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
        bounds = itertools.pairwise(itertools.accumulate(map(len, sequences), initial=0))
        states, spans = np.concatenate(sequences), list(itertools.starmap(slice, bounds))
        projections = project(states)
        states = finish(states, np.concatenate([attend(projections[None, span])[0] for span in spans]))
        return [states[span] for span in spans]

    return layer
