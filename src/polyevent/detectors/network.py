"""The detector: a reader, gated graph layers over the tree, and a softmax over the types and no event."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.examples import Example, batches_of
from polyevent.detectors.graph import GraphLayer
from polyevent.detectors.readers import EncoderReader, VectorReader
from polyevent.detectors.selector import Choice
from polyevent.lexicon.vectors import Matrix

PREDICTION_WORDS = 1024
NO_EVENT_BIAS = 6.0  # starts the network at about the real rate of events


class Probabilities(NamedTuple):
    """For each word of one sentence."""

    types: Matrix  # column 0 is no event
    continues: Matrix  # that the word, given an event like its neighbour's, extends that trigger


class Detector(nn.Module):
    def __init__(
        self, reader: VectorReader | EncoderReader, types: Sequence[str], layers: int, hidden: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.reader, self.types, self.dropout = reader, list(types), nn.Dropout(dropout)
        # An encoder's states are good already, so the graph only adds to them.
        self.residual = isinstance(reader, EncoderReader)
        widths = [reader.width, *[hidden] * layers]
        self.graph = nn.ModuleList(itertools.starmap(GraphLayer, itertools.pairwise(widths)))
        self.classes = nn.Linear(widths[-1], len(self.types) + 1)
        self.links = nn.Linear(widths[-1], 2)
        nn.init.constant_(self.classes.bias[:1], NO_EVENT_BIAS)

    def forward(self, states: Tensor, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Each word's class and link logits, from what the reader gave."""
        firsts = itertools.accumulate((len(example.words) for example in examples), initial=0)
        arcs = [
            (first + position, first + head - 1)
            for example, first in zip(examples, firsts, strict=False)
            for position, head in enumerate(example.heads)
            if head
        ]
        dependents, heads = torch.tensor(arcs, dtype=torch.long, device=states.device).reshape(-1, 2).T
        for layer in self.graph:
            update = layer(self.dropout(states), dependents, heads)
            states = states + update if self.residual else update
        states = self.dropout(states)
        as_first, as_second = self.links(states).unbind(dim=1)
        return self.classes(states), as_first.roll(1) + as_second

    def loss(self, examples: Sequence[Example], choice: Choice, translated_weight: float) -> Tensor:
        """λ times the cross-entropy on translated words, plus that on the target's own, summed over the batch."""
        states, read, credit = self.reader(examples, choice)
        classes, links = self(states, read)
        labels = [label for example in read for label in example.labels]
        targets = np.zeros(classes.shape, dtype=np.float32)
        targets[:, 0] = 1
        joins = np.full(len(labels), np.nan, dtype=np.float32)
        openings = set(itertools.accumulate((len(example.words) for example in read), initial=0))
        for row, (types, continues) in enumerate(labels):
            if types:
                targets[row, 0] = 0
                targets[row, [self.types.index(name) + 1 for name in types]] = 1 / len(types)
                if row not in openings and set(types) & set(labels[row - 1].types):
                    joins[row] = continues
        weights = np.repeat(
            np.array([translated_weight if example.target else 1.0 for example in examples], dtype=np.float32),
            [len(example.words) for example in read],
        )
        wanted, joined, weight = (torch.from_numpy(array).to(classes.device) for array in (targets, joins, weights))
        weight = weight if credit is None else weight * credit
        link_losses = functional.binary_cross_entropy_with_logits(links, joined.nan_to_num(), reduction="none")
        return (functional.cross_entropy(classes, wanted, reduction="none") + link_losses * ~joined.isnan()) @ weight

    @torch.inference_mode()
    def predict(self, examples: Sequence[Example]) -> list[Probabilities]:
        found: dict[int, Probabilities] = {}
        groups: dict[int, list[int]] = {}
        for position, example in enumerate(examples):
            groups.setdefault(self.reader.padded_length(example), []).append(position)
        for batch in (batch for group in groups.values() for batch in batches_of(examples, group, PREDICTION_WORDS)):
            reading = self.reader([examples[position] for position in batch], None)
            classes, links = self(reading.states, reading.examples)
            cuts = np.cumsum([len(examples[position].words) for position in batch])[:-1]
            parts = (np.split(tensor.cpu().numpy(), cuts) for tensor in (classes.softmax(dim=1), links.sigmoid()))
            found.update(zip(batch, map(Probabilities, *parts), strict=True))
        return [found[position] for position in range(len(examples))]
