"""The detector: a reader, a body such as the gated graph layers, and a softmax over the types and no event."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import NO_EVENT, Example, batches_of, gold_targets
from polyevent.detectors.neural.architectures import Body, GraphConvolution, Sentences
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.readers import EncoderReader, VectorReader
from polyevent.detectors.neural.selector import Choice
from polyevent.errors import PolyeventError

PREDICTION_WORDS = 1024
EXIT_SCALE = 1e-3
NO_EVENT_BIAS = 6.0  # starts the network at about the real rate of events


class Detector(nn.Module):
    def __init__(
        self, reader: VectorReader | EncoderReader, card: NetworkCard, body: Body, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.reader, self.types, self.dropout = reader, list(card.types), nn.Dropout(dropout)
        sizes = (reader.width, card.hidden, card.graph_layers, dropout)
        self.pretrained = isinstance(reader, EncoderReader)
        self.body = GraphConvolution(*sizes, residual=self.pretrained) if body is GraphConvolution else body(*sizes)
        width = self._width(card.detector)
        self.classes = nn.Linear(width, len(self.types) + 1)
        self.links = nn.Linear(width, 2)
        nn.init.constant_(self.classes.bias[:1], NO_EVENT_BIAS)

    @torch.no_grad()
    def _width(self, name: str) -> int:
        """Of the body's output, from a trial on two words."""
        example = Example("en", ["a", "b"], [0, 1], [NO_EVENT] * 2)
        found = self.body.eval()(torch.zeros(2, self.reader.width), Sentences([example], torch.device("cpu")))
        if not (isinstance(found, Tensor) and found.ndim == 2 and len(found) == 2):
            got = tuple(found.shape) if isinstance(found, Tensor) else type(found).__name__
            raise PolyeventError(f"train.detector: {name} gave {got} for 2 words. Return a tensor with a row for each.")
        return found.shape[1]

    def forward(self, states: Tensor, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Each word's class and link logits, from what the reader gave."""
        with mixed_precision(states.device, self.training):
            states = self.dropout(self.body(states, Sentences(examples, states.device))).float()
        as_first, as_second = self.links(states).unbind(dim=1)
        return self.classes(states), as_first.roll(1) + as_second

    def loss(self, examples: Sequence[Example], choice: Choice, translated_weight: float) -> Tensor:
        """λ times the cross-entropy on translated words, plus that on the target's own, summed over the batch."""
        states, read, credit, early = self.reader(examples, choice)
        classes, links = self(states, read)
        gold, lengths = gold_targets(read, self.types), [len(example.words) for example in read]
        events = gold[:, :-1]
        targets = np.column_stack([~events.any(axis=1), events])
        # The link is learnt only between two words of one sentence that share a type.
        joins = np.where((events * np.roll(events, 1, axis=0)).any(axis=1), gold[:, -1], np.nan)
        joins[np.cumsum([0, *lengths[:-1]])] = np.nan
        weights = np.repeat(
            np.array([translated_weight if example.target else 1.0 for example in examples], dtype=np.float32),
            lengths,
        )
        wanted, joined, weight = (torch.from_numpy(array).to(classes.device) for array in (targets, joins, weights))
        weight = weight if credit is None else weight * credit
        link_losses = functional.binary_cross_entropy_with_logits(links, joined.nan_to_num(), reduction="none")
        loss = (functional.cross_entropy(classes, wanted, reduction="none") + link_losses * ~joined.isnan()) @ weight
        if early is None:
            return loss
        # Adam gives the exits the same steps at any scale, and this one keeps them out of the clipped norm.
        return loss + EXIT_SCALE * Exits.loss(early, 1 - wanted[:, 0])

    @torch.inference_mode()
    def predict(self, examples: Sequence[Example], threshold: float) -> list[Probabilities]:
        """`threshold` is the lowest that will be applied to them, which early exits need to know."""
        found: dict[int, Probabilities] = {}
        for batch in batches_of(examples, PREDICTION_WORDS):
            states = self.reader([examples[position] for position in batch], None, threshold).states
            parts = dict(zip(batch, states.split([len(examples[position].words) for position in batch]), strict=True))
            # A sentence that left the encoder early has states of zero, and no event.
            if read := [position for position in batch if not self.pretrained or parts[position].any()]:
                classes, links = self(torch.cat([parts[position] for position in read]), [examples[p] for p in read])
                cuts = np.cumsum([len(parts[position]) for position in read])[:-1]
                split = (np.split(tensor.cpu().numpy(), cuts) for tensor in (classes.softmax(dim=1), links.sigmoid()))
                found.update(zip(read, map(Probabilities, *split), strict=True))
        return [found.get(position) or self._no_event(len(own.words)) for position, own in enumerate(examples)]

    def _no_event(self, words: int) -> Probabilities:
        return Probabilities(np.eye(1, len(self.types) + 1, dtype=np.float32).repeat(words, axis=0), np.zeros(words))
