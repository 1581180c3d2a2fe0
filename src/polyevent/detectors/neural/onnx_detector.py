"""Tagging with an encoder on the CPU, without torch.

A thread takes a group of sentences through the layers. Nothing is padded, and no step mixes two sentences or is shared
between threads, so a sentence's scores depend on neither the batch nor the number of threads.
"""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from polyevent.compute.activations import sigmoid, softmax
from polyevent.compute.onnx_graphs import Function, linear_function
from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import Example, batches_of
from polyevent.detectors.neural.exit_rule import exit_floors, leaves
from polyevent.detectors.neural.reading import Reading, SentenceDetector
from polyevent.encoders.onnx_encoder import OnnxEncoder

GROUP_WORDS = 256
EXIT_WEIGHTS, EXIT_BIASES = "reader.exits.weights", "reader.exits.biases"

Classifier = Callable[[Example, np.ndarray], Probabilities]  # from a sentence and its words' states


class _Sentence:
    """On its way through the encoder."""

    def __init__(self, example: Example, encoder: OnnxEncoder) -> None:
        tokens = encoder.splitter.sentence(example.words, example.lang)
        self.windows = [encoder.embedded(ids) for ids in tokens.sequences]
        self._kept, self._counts = tokens.kept, np.array(tokens.counts, np.float32)[:, None]
        self._firsts = np.cumsum([0, *tokens.counts[:-1]])

    def subword_states(self) -> np.ndarray:
        pairs = zip(self.windows, self._kept, strict=True)
        return np.concatenate([states[rows.start : rows.stop] for states, rows in pairs])

    def pooled(self, values: np.ndarray) -> np.ndarray:
        """From a row for each subword, each word's mean."""
        return np.add.reduceat(values, self._firsts) / self._counts


class OnnxDetector(SentenceDetector):
    def __init__(
        self,
        card: NetworkCard,
        encoder: OnnxEncoder,
        weights: Mapping[str, np.ndarray],
        classify: Classifier,
        threads: int,
    ) -> None:
        self.card, self.encoder = card, encoder
        self._weights, self._classify, self._threads = weights, classify, threads

    def read(self, examples: Sequence[Example], threshold: float | None = None) -> list[Reading]:
        words = sum(len(example.words) for example in examples)
        batches = batches_of(examples, min(words // self._threads, GROUP_WORDS))[::-1]  # the longest go first
        read_group = functools.partial(self._read_group, exit_floors(self.card.exits, threshold))
        groups = ([examples[at] for at in batch] for batch in batches)
        with ThreadPoolExecutor(self._threads) as pool:
            readings = (pool.map if min(self._threads, len(batches)) > 1 else map)(read_group, groups)
            found = dict(zip(itertools.chain(*batches), itertools.chain.from_iterable(readings), strict=True))
        return [found[at] for at in range(len(examples))]

    def _read_group(self, floors: np.ndarray, examples: Sequence[Example]) -> list[Reading]:
        going = {at: _Sentence(example, self.encoder) for at, example in enumerate(examples)}
        for depth, layer in enumerate(self.encoder.layers):
            if depth in self.card.exits:
                number = self.card.exits.index(depth)
                going = {at: each for at, each in going.items() if not leaves(self._exit(each, number), floors[number])}
            if not going:
                break
            outputs = iter(layer([states for sentence in going.values() for states in sentence.windows]))
            for sentence in going.values():
                sentence.windows = [next(outputs) for _ in sentence.windows]
        states = {at: sentence.pooled(sentence.subword_states()) for at, sentence in going.items()}
        return [
            Reading(self._classify(example, states[at]), states[at])
            if at in states
            else Reading.of_early_exit(len(example.words), len(self.card.types))
            for at, example in enumerate(examples)
        ]

    def _exit(self, sentence: _Sentence, number: int) -> np.ndarray:
        """Each word's logit. Not with `@`, for which BLAS would start threads."""
        logits = np.einsum("ij,j->i", sentence.subword_states(), self._weights[EXIT_WEIGHTS][number])
        return sentence.pooled(logits[:, None]) + self._weights[EXIT_BIASES][number]


class GraphClassifier:
    """The default body and the trigger head: `GraphConvolution` and `TriggerHead`, for one sentence."""

    def __init__(self, card: NetworkCard, weights: Mapping[str, np.ndarray]) -> None:
        def fused(*names: str) -> Function:
            parts = ([weights[f"{name}.{part}"] for name in names] for part in ("weight", "bias"))
            return linear_function(*map(np.concatenate, parts))

        layers = [f"body.layers.{number}" for number in range(card.graph_layers)]
        self._layers = [fused(f"{layer}.messages", f"{layer}.gates") for layer in layers]
        self._head = fused("classes", "links")

    @staticmethod
    def shapes(card: NetworkCard, width: int) -> dict[str, tuple[int, ...]]:
        """Of all the weights outside the encoder."""
        outputs = {"classes": len(card.types) + 1, "links": 2}
        for number in range(card.graph_layers):
            outputs |= {f"body.layers.{number}.messages": 3 * width, f"body.layers.{number}.gates": 3}
        exits = {EXIT_WEIGHTS: (len(card.exits), width), EXIT_BIASES: (len(card.exits),)} if card.exits else {}
        matrices = {f"{name}.weight": (size, width) for name, size in outputs.items()}
        return {**exits, **matrices, **{f"{name}.bias": (size,) for name, size in outputs.items()}}

    def __call__(self, example: Example, states: np.ndarray) -> Probabilities:
        dependents = np.flatnonzero(example.heads)
        heads = np.array(example.heads)[dependents] - 1
        for layer in self._layers:
            messages, gates = np.split(layer(states), [-3], axis=1)
            sent = messages.reshape(len(states), 3, -1) * sigmoid(gates)[..., None]
            along, against, received = sent.swapaxes(0, 1)
            received[dependents] += along[heads]
            for head, dependent in zip(heads, dependents, strict=True):  # a head may have several
                received[head] += against[dependent]
            states = states + received.clip(min=0)
        classes, links = np.split(self._head(states), [-2], axis=1)
        return Probabilities(softmax(classes), sigmoid(np.roll(links[:, 0], 1) + links[:, 1]))
