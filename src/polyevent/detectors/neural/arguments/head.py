"""Training the argument layers: their weights, and their loss."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.card import NetworkCard
from polyevent.detectors.examples import Event, Example
from polyevent.detectors.neural.arguments.inventory import ABSENT
from polyevent.detectors.neural.arguments.layers import NEVER, EventInputs, EventLogits, event_logits, layer_sizes

# Against the loss on triggers. An event has several arguments, each of several words.
ARGUMENT_WEIGHT, ATTRIBUTE_WEIGHT = 0.5, 0.5
SIDE_DROPOUT = 0.5  # the share of events that are not told which side of the trigger a word is on: word orders differ
PHRASE_REACH = 3  # words on each side of a head that may be of its phrase
MAX_DROPOUT = 0.1


class ArgumentHead(nn.Module):
    def __init__(self, card: NetworkCard, state_width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.card, self.dropout = card, nn.Dropout(min(dropout, MAX_DROPOUT))
        self.layers = nn.ModuleDict({name: nn.Linear(*sizes) for name, sizes in layer_sizes(card, state_width).items()})
        for name in ("types", "distances"):  # these are embeddings
            nn.init.normal_(self.layers.get_parameter(f"{name}.weight"), std=0.5)
        nn.init.constant_(self.layers.get_parameter("roles.bias")[:1], 3.0)

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy() for name, value in self.layers.state_dict().items()}

    def forward(self, states: Tensor, examples: Sequence[Example]) -> EventLogits:
        """For the examples' events in order. `states` has a row for each of their words."""
        events = [event for example in examples for event in example.events]
        starts = itertools.accumulate((len(example.words) for example in examples), initial=0)
        places = np.array([(at, len(e.words)) for e, at in zip(examples, starts, strict=False) for _ in e.events])
        rows = places[:, :1] + np.minimum(np.arange(places[:, 1].max()), places[:, 1:] - 1)
        padded = states.index_select(0, torch.from_numpy(rows.ravel()).to(states.device)).unflatten(0, rows.shape)
        inputs = EventInputs._make(map(states.new_tensor, EventInputs.of(events, places[:, 1].tolist(), self.card)))
        if self.training:
            inputs.sides.mul_(torch.rand(len(events), 1, 1).to(states.device) >= SIDE_DROPOUT)
        return event_logits(dict(self.layers.named_parameters()), padded, inputs, torch, self.dropout)

    def loss(self, states: Tensor, examples: Sequence[Example], weights: Sequence[float]) -> Tensor:
        """Summed over the events, each with its example's weight."""
        events = [(example, event) for example in examples for event in example.events]
        if not events:
            return states.new_zeros(())
        logits = self(states.float(), examples)
        losses = ARGUMENT_WEIGHT * self.argument_losses(logits, events)
        losses = losses + ATTRIBUTE_WEIGHT * self.attribute_losses(logits, events)
        return losses @ losses.new_tensor(
            [w for example, w in zip(examples, weights, strict=True) for _ in example.events]
        )

    def argument_losses(self, logits: EventLogits, events: Sequence[tuple[Example, Event]]) -> Tensor:
        """A word's loss is -log of the probability of all the roles that its labels leave possible."""
        columns = {role: column for column, role in enumerate(self.card.role_names, 1)}
        possible = np.ones(logits.roles.shape, dtype=bool)
        edges, has_edges = np.zeros((2, *logits.edges.shape), dtype=np.float32)
        for row, (example, event) in enumerate(events):
            if event.arguments is None or not columns:
                continue
            supervision, words = example.supervision, possible[row, : len(example.words)]
            words[:, [columns[role] for role in supervision.roles if role in columns]] = False
            for first, last, role in event.arguments if supervision.heads_only else ():
                words[max(first - PHRASE_REACH, 0) : last + 1 + PHRASE_REACH, columns[role]] = True
            for first, last, _ in event.arguments:
                words[first : last + 1] = False
            for first, last, role in event.arguments:
                words[first : last + 1, columns[role]] = True
                edges[row, first, 0] = edges[row, last, 1] = 1
                has_edges[row, first : last + 1] = not supervision.heads_only
        ruled_out = logits.roles.new_tensor(np.where(possible, 0, NEVER))
        role_losses = logits.roles.logsumexp(dim=2) - (logits.roles + ruled_out).logsumexp(dim=2)
        edge_losses = functional.binary_cross_entropy_with_logits(
            logits.edges, logits.edges.new_tensor(edges), logits.edges.new_tensor(has_edges), reduction="none"
        )
        return role_losses.sum(dim=1) + edge_losses.sum(dim=(1, 2))

    def attribute_losses(self, logits: EventLogits, events: Sequence[tuple[Example, Event]]) -> Tensor:
        """An attribute is learnt only from the inputs that have it."""
        losses, start = logits.attributes.new_zeros(len(events)), 0
        for name, values in self.card.attributes.items():
            gold = [
                [name in example.supervision.attributes and event.attributes.get(name, ABSENT) == v for v in values]
                for example, event in events
            ]
            part = logits.attributes[:, start : (start := start + len(values))]
            losses = losses - (part.log_softmax(dim=1) * part.new_tensor(gold)).sum(dim=1)
        return losses
