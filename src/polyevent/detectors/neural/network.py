"""The detector: a reader, a body such as the gated graph layers, and a head.

`featurise` turns sentences into tensors, and `forward` reads only tensors, so it can be exported.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import NO_EVENT, Example, batches_of
from polyevent.detectors.neural.architectures import Body, GraphConvolution
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.heads import TriggerHead, TriggerLogits
from polyevent.detectors.neural.readers import EncoderReader, ReaderInputs, VectorReader
from polyevent.detectors.neural.reading import Reading
from polyevent.detectors.neural.selector import Choice
from polyevent.detectors.neural.sentences import Sentences
from polyevent.errors import PolyeventError

PREDICTION_WORDS = 1024


class Detector(nn.Module):
    def __init__(
        self, reader: VectorReader | EncoderReader, card: NetworkCard, body: Body, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.reader, self.dropout = reader, nn.Dropout(dropout)
        sizes = (reader.width, card.hidden, card.graph_layers, dropout)
        self.pretrained = isinstance(reader, EncoderReader)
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

    def predict(self, examples: Sequence[Example], threshold: float) -> list[Probabilities]:
        """`threshold` is the lowest that will be applied to them, which early exits need to know."""
        return [reading.probabilities for reading in self.read(examples, threshold)]

    @torch.inference_mode()
    def read(self, examples: Sequence[Example], threshold: float | None = None) -> list[Reading]:
        """With no `threshold`, no sentence leaves early."""
        found: dict[int, Reading] = {}
        lengths = [len(example.words) for example in examples]
        for batch in batches_of(examples, PREDICTION_WORDS):
            states = self.reader(self.reader.featurise([examples[at] for at in batch]), threshold).states
            parts = dict(zip(batch, states.split([lengths[at] for at in batch]), strict=True))
            # A sentence that left the encoder early has states of zero, and no event.
            if read := [at for at in batch if not self.pretrained or parts[at].any()]:
                sentences = self._sentences([examples[at] for at in read])
                logits = self.triggers(self._head_inputs(torch.cat([parts[at] for at in read]), sentences))
                for at, probabilities in zip(read, self.triggers.probabilities(logits, sentences.lengths), strict=True):
                    found[at] = Reading(probabilities, parts[at].cpu().numpy())
        return [found.get(at) or Reading(self.triggers.no_event(length), None) for at, length in enumerate(lengths)]
