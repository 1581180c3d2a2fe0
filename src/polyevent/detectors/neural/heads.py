"""Heads: the layers that turn each word's state into predictions, each with its loss."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import Example, gold_targets, possible_classes

NO_EVENT_BIAS = 6.0  # starts the network at about the real rate of events


class TriggerLogits(NamedTuple):
    classes: Tensor  # words × (no event, then each type)
    links: Tensor  # that a word continues the trigger of the word before it


class TriggerHead(nn.Module):
    def __init__(self, width: int, types: Sequence[str]) -> None:
        super().__init__()
        self.types = list(types)
        self.classes, self.links = nn.Linear(width, len(types) + 1), nn.Linear(width, 2)
        nn.init.constant_(self.classes.bias[:1], NO_EVENT_BIAS)

    def forward(self, states: Tensor) -> TriggerLogits:
        as_first, as_second = self.links(states).unbind(dim=1)
        return TriggerLogits(self.classes(states), as_first.roll(1) + as_second)

    def losses(self, logits: TriggerLogits, examples: Sequence[Example]) -> Tensor:
        """Each word's cross-entropy. The link is learnt only between two words of one sentence that share a type."""
        gold = gold_targets(examples, self.types)
        events = gold[:, :-1]
        linkable = (events * np.roll(events, 1, axis=0)).any(axis=1)
        linkable[np.cumsum([0, *(len(example.words) for example in examples[:-1])])] = False
        arrays = (np.column_stack([~events.any(axis=1), events]), gold[:, -1], linkable)
        classes, links, has_link = (torch.from_numpy(array).to(logits.links.device) for array in arrays)
        if any(example.supervision.covers for example in examples):
            classes = self._with_uncovered_types(classes, logits, examples)
        link_losses = functional.binary_cross_entropy_with_logits(logits.links, links, reduction="none")
        return functional.cross_entropy(logits.classes, classes, reduction="none") + link_losses * has_link

    def _with_uncovered_types(self, classes: Tensor, logits: TriggerLogits, examples: Sequence[Example]) -> Tensor:
        """An unlabelled word's target is the network's guess among the classes that its corpus leaves possible.

        The gradient is then that of the marginal likelihood, -log(P(no event) + P(any uncovered type)).
        """
        possible = torch.from_numpy(possible_classes(examples, self.types)).to(classes.device)
        guessed = logits.classes.detach().masked_fill(~possible, -torch.inf).softmax(dim=1)
        return torch.where(classes[:, :1] > 0, guessed, classes)

    @staticmethod
    def probabilities(logits: TriggerLogits, lengths: Sequence[int]) -> Iterator[Probabilities]:
        """For each sentence."""
        tensors, cuts = (logits.classes.softmax(dim=1), logits.links.sigmoid()), np.cumsum(lengths)[:-1]
        return map(Probabilities, *(np.split(tensor.cpu().numpy(), cuts) for tensor in tensors))
