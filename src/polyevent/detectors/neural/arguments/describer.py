"""Adding arguments and attributes to triggers, in NumPy. Each sentence is read alone, so no batch affects it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import trigger_score
from polyevent.detectors.examples import Event, Example, events_by_sentence
from polyevent.detectors.neural.arguments.decoding import (
    LABELLED_THRESHOLD,
    TRANSFER_THRESHOLD,
    argument_spans,
    attribute_values,
)
from polyevent.detectors.neural.arguments.layers import EventInputs, EventLogits, event_logits, layer_sizes
from polyevent.document import Argument, Trigger
from polyevent.errors import PolyeventError

WEIGHTS = "arguments.safetensors"
EVENTS_AT_ONCE = 16


@dataclass
class Describer:
    card: NetworkCard
    weights: Mapping[str, np.ndarray]

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_bytes(save(dict(self.weights)))

    @classmethod
    def load(cls, card: NetworkCard, folder: Path) -> "Describer | None":
        """None for a model of triggers alone."""
        if not (card.roles or card.attributes):
            return None
        try:
            weights = load_file(folder / WEIGHTS)
            sizes, shapes = layer_sizes(card, weights["words.weight"].shape[1]), dict[str, tuple[int, ...]]()
            for name, (inputs, outputs) in sizes.items():
                shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
            if {name: value.shape for name, value in weights.items()} != shapes:
                raise ValueError("its layers are not the card's")
        except (SafetensorError, OSError, LookupError, ValueError) as error:
            raise PolyeventError(
                f"{folder / WEIGHTS}: cannot be loaded ({str(error).splitlines()[0]}). Copy the whole model again."
            ) from error
        return cls(card, weights)

    def describe(
        self, text: str, examples: Sequence[Example], states: Sequence[np.ndarray | None], triggers: Sequence[Trigger]
    ) -> list[Trigger]:
        """One text's triggers, with their arguments and attributes. Each sentence with a trigger needs its states."""
        described = list(triggers)
        for number, events in events_by_sentence(examples, triggers).items():
            rows = states[number]
            assert rows is not None
            for at, logits in zip(events, self.logits(rows, list(events.values())), strict=True):
                described[at] = self._described(triggers[at], logits, text, examples[number])
        return described

    def logits(self, states: np.ndarray, events: Sequence[Event]) -> Iterator[EventLogits]:
        """For each event of one sentence."""
        for start in range(0, len(events), EVENTS_AT_ONCE):
            some = events[start : start + EVENTS_AT_ONCE]
            inputs = EventInputs.of(some, [len(states)] * len(some), self.card)
            yield from map(EventLogits, *event_logits(self.weights, states[None], inputs))

    def _described(self, trigger: Trigger, logits: EventLogits, text: str, example: Example) -> Trigger:
        arguments, roles = None, self.card.role_names
        if trigger.type in self.card.roles:
            labelled = example.lang in (self.card.source, *self.card.argument_languages)
            found = argument_spans(logits.roles, logits.edges, LABELLED_THRESHOLD if labelled else TRANSFER_THRESHOLD)
            spans = [
                (example.spans[first][0], example.spans[last][1], roles[role], trigger_score(probability, 0))
                for first, last, role, probability in sorted(found)
            ]
            arguments = tuple(Argument(start, end, text[start:end], role, score) for start, end, role, score in spans)
        attributes = attribute_values(logits.attributes, self.card.attributes)
        realis = attributes.pop("realis", None)
        return replace(trigger, arguments=arguments, realis=realis, attributes=attributes or None)
