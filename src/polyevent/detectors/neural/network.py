"""The detector: a reader, a body such as the gated graph layers, and a head.

`featurise` turns sentences into tensors, and `forward` reads only tensors, so it can be exported.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import NO_EVENT, Example, batches_of
from polyevent.detectors.neural.architectures import Body, GraphConvolution
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.exit_rule import exit_floors, leaves
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.heads import TriggerHead, TriggerLogits
from polyevent.detectors.neural.readers import AbsentReader, EncoderReader, ReaderInputs, VectorReader
from polyevent.detectors.neural.reading import Reading, SentenceDetector
from polyevent.detectors.neural.selector import Choice
from polyevent.detectors.neural.sentences import Sentences
from polyevent.errors import PolyeventError

PREDICTION_WORDS = 1024


class Detector(nn.Module, SentenceDetector):
    def __init__(
        self, reader: VectorReader | EncoderReader | AbsentReader, card: NetworkCard, body: Body, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.reader: Any = reader
        self.dropout, self.exit_depths = nn.Dropout(dropout), card.exits
        sizes = (reader.width, card.hidden, card.graph_layers, dropout)
        self.pretrained = not isinstance(reader, VectorReader)
        self.body = GraphConvolution(*sizes, residual=self.pretrained) if body is GraphConvolution else body(*sizes)
        self.triggers = TriggerHead(self._body_width(card.detector), card.types)

    @torch.no_grad()
    def _body_width(self, name: str) -> int:
        """From a trial on two words."""
        sentences = Sentences.of([Example("en", ["a", "b"], [0, 1], [NO_EVENT] * 2)], torch.device("cpu"), self.body)
        found = self.body.eval()(torch.zeros(2, self.reader.width), sentences)
        if not (isinstance(found, Tensor) and found.ndim == 2 and len(found) == 2):
            got = tuple(found.shape) if isinstance(found, Tensor) else type(found).__name__
            raise PolyeventError(f"train.detector: {name} gave {got} for 2 words. Return a tensor with a row for each.")
        return found.shape[1]

    def featurise(self, examples: Sequence[Example]) -> tuple[ReaderInputs, Sentences]:
        """The arguments of `forward`: the same number of tensors for any batch."""
        return self.reader.featurise(examples, one_group=True), self._sentences(examples)

    def forward(self, inputs: ReaderInputs, sentences: Sentences) -> TriggerLogits:
        """Each word's logits, with no early exit."""
        return self.triggers(self._head_inputs(self.reader(inputs).states, sentences))

    def _sentences(self, examples: Sequence[Example]) -> Sentences:
        return Sentences.of(examples, self.reader.device, self.body)

    def _head_inputs(self, states: Tensor, sentences: Sentences) -> Tensor:
        with mixed_precision(states.device, self.training):
            return self.dropout(self.body(states, sentences)).float()

    def loss(
        self,
        examples: Sequence[Example],
        choice: Choice,
        translated_weight: float,
        arguments: ArgumentHead | None = None,
    ) -> Tensor:
        """λ times the loss on translated words, plus that on words labelled in the target, summed over the batch."""
        inputs, read, credit = self.reader.featurise_translated(examples, choice)
        states, exit_logits = self.reader(inputs)
        sentences = self._sentences(read)
        weights = states.new_tensor([translated_weight if example.target else 1.0 for example in examples])
        losses = self.triggers.losses(self.triggers(self._head_inputs(states, sentences)), read)
        loss = losses @ (weights[sentences.sentence_ids] * credit)
        if arguments is not None:
            loss = loss + arguments.loss(states, read, weights.tolist())
        return loss if exit_logits is None else loss + Exits.loss(exit_logits, read)

    @torch.inference_mode()
    def read(self, examples: Sequence[Example], threshold: float | None = None) -> list[Reading]:
        """Every sentence passes every layer here. The exits still decide, so that all devices find the same."""
        found: dict[int, Reading] = {}
        floors = exit_floors(self.exit_depths, threshold)
        for batch in batches_of(examples, PREDICTION_WORDS):
            group = [examples[at] for at in batch]
            lengths = [len(example.words) for example in group]
            states, exit_logits = self.reader(self.reader.featurise(group))
            readings = map(Reading, self._probabilities(group, states), _split(states, lengths))
            found.update(zip(batch, readings, strict=True))
            for at, logits in zip(batch, _split(exit_logits, lengths), strict=True) if floors.size else ():
                if leaves(logits, floors):
                    found[at] = Reading.of_early_exit(len(logits), len(self.triggers.types))
        return [found[at] for at in range(len(examples))]

    @torch.inference_mode()
    def classify(self, example: Example, states: np.ndarray) -> Probabilities:
        """For a sentence whose words were read elsewhere."""
        return next(self._probabilities([example], torch.tensor(states)))

    def _probabilities(self, examples: Sequence[Example], states: Tensor) -> Iterator[Probabilities]:
        sentences = self._sentences(examples)
        return self.triggers.probabilities(self.triggers(self._head_inputs(states, sentences)), sentences.lengths)


def _split(rows: Tensor, lengths: Sequence[int]) -> list[np.ndarray]:
    return np.split(rows.cpu().numpy(), np.cumsum(lengths)[:-1])
