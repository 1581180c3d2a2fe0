"""The layers that read a sentence's word states once for each of its triggers.

They are a plain function of their weights, so that training runs them with torch, and tagging with NumPy.
"""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np

from polyevent.compute.activations import Array, softmax
from polyevent.detectors.card import NetworkCard
from polyevent.detectors.examples import Event

LAYERS = 2
MAX_WIDTH = 256
SLOPES = (1.0, 0.25, 0.05, 0.0)  # for each attention head: how fast it fades with distance, to left and right alike
DISTANCES = (1, 2, 3, 4, 5, 7, 10, 15, 25)  # from the trigger, in words: where each band begins
NEVER = -1e4  # a logit


class EventInputs(NamedTuple):
    """Of some events, each with the words of its sentence, padded to the longest."""

    present: Array  # events × words × 1
    trigger: Array  # events × 1 × words: the weights of a mean over the trigger
    types: Array  # events × 1 × types
    distances: Array  # events × words × bands
    sides: Array  # events × words × 1: -1 before the trigger, and 1 after it
    role_bias: Array  # events × 1 × (no role, then each role): rules out those never seen with the type
    attention_bias: Array  # events × heads × words × words
    before: Array  # words × words: picks the word before each

    @classmethod
    def of(cls, events: Sequence[Event], lengths: Sequence[int], card: NetworkCard) -> "EventInputs":
        positions, roles = np.arange(max(lengths)), card.role_names
        firsts, lasts = np.array([(event.first, event.last) for event in events]).T[:, :, None]
        offsets = positions - positions.clip(firsts, lasts)
        present, inside = positions < np.array(lengths)[:, None], offsets == 0
        fading = -np.array(SLOPES)[:, None, None] * abs(positions[:, None] - positions)
        seen = [[True, *(role in card.roles.get(event.type, ()) for role in roles)] for event in events]
        arrays = (
            present[..., None],
            (inside / inside.sum(axis=1, keepdims=True))[:, None],
            np.array([[name == event.type for name in card.types] for event in events])[:, None],
            np.eye(len(DISTANCES) + 1)[np.digitize(abs(offsets), DISTANCES)],
            np.sign(offsets)[..., None],
            np.where(seen, 0, NEVER)[:, None],
            np.where(present[:, None, None], fading, NEVER),
            np.eye(len(positions), k=-1),
        )
        return cls._make(array.astype(np.float32) for array in arrays)


class EventLogits(NamedTuple):
    roles: Array  # events × words × (no role, then each role)
    edges: Array  # events × words × 2: that a word of an argument is its first, and its last
    attributes: Array  # events × the values of all attributes, in the card's order


def layer_sizes(card: NetworkCard, state_width: int) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of each linear layer."""
    width = min(MAX_WIDTH, len(SLOPES) * state_width)
    sizes = {"words": (state_width, width), "state": (state_width, width), "types": (len(card.types), width)}
    sizes |= {"distances": (len(DISTANCES) + 1, width), "sides": (1, width)}
    sizes |= dict.fromkeys(("trigger", "pair", "word", "before", "after", "event"), (width, width))
    for layer in range(LAYERS):
        sizes |= {f"{name}{layer}": (width, width) for name in ("queries", "keys", "values", "attended")}
        sizes |= {f"up{layer}": (width, 2 * width), f"down{layer}": (2 * width, width)}
    outputs = {"roles": len(card.role_names) + 1, "edges": 2, "attributes": sum(map(len, card.attributes.values()))}
    return sizes | {name: (width, max(count, 1)) for name, count in outputs.items()}


def _normalised(values: Array) -> Array:
    return values / ((values * values).mean(axis=-1, keepdims=True) + 1e-6) ** 0.5


def event_logits(
    weights: Mapping[str, Array],
    states: Array,
    inputs: EventInputs,
    library: ModuleType = np,
    dropout: Callable[[Array], Array] = lambda values: values,
) -> EventLogits:
    """`states` is events × words × width, or 1 × words × width for the events of one sentence."""

    def linear(name: str, values: Array) -> Array:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def by_head(name: str, values: Array) -> Array:
        return linear(name, values).reshape(*values.shape[:2], len(SLOPES), -1).swapaxes(1, 2)

    # Less the sentence's mean, which holds much of what tells one language from another.
    words, count = linear("words", dropout(states)), inputs.present.sum(axis=1, keepdims=True)
    words = _normalised(words - (words * inputs.present).sum(axis=1, keepdims=True) / count)
    trigger = linear("trigger", inputs.trigger @ words) + linear("types", inputs.types)
    hidden = words + trigger + linear("pair", words * trigger)
    hidden = hidden + linear("distances", inputs.distances) + linear("sides", inputs.sides)
    for layer in range(LAYERS):
        read = _normalised(hidden)
        queries, keys, values = (by_head(f"{name}{layer}", read) for name in ("queries", "keys", "values"))
        attention = softmax(queries @ keys.swapaxes(2, 3) / keys.shape[3] ** 0.5 + inputs.attention_bias, library)
        hidden = hidden + dropout(linear(f"attended{layer}", (attention @ values).swapaxes(1, 2).reshape(hidden.shape)))
        hidden = hidden + dropout(linear(f"down{layer}", linear(f"up{layer}", _normalised(hidden)).clip(min=0)))
    hidden = dropout(_normalised(hidden)) * inputs.present
    around = linear("before", inputs.before @ hidden) + linear("after", inputs.before.T @ hidden)
    event = linear("event", inputs.trigger @ hidden) + linear("state", dropout(inputs.trigger @ states))
    return EventLogits(
        linear("roles", hidden) + inputs.role_bias,
        linear("edges", (linear("word", hidden) + around).clip(min=0)),
        linear("attributes", event.clip(min=0))[:, 0],
    )
