"""What a model takes over from the one that it starts from: weights, roles, attributes and ways to read languages."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from polyevent.detectors.card import NetworkCard
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.model_files import read_weights
from polyevent.detectors.neural.settings import Start, TrainSettings

Names = Sequence[object]


def inherit_network(model: NeuralModel, start: Start) -> None:
    """All but the encoder, which was loaded from the start model's folder."""
    card, weights = model.card, {name: torch.tensor(value) for name, value in read_weights(start.folder).items()}
    card.several_types |= start.card.several_types
    for lang in card.languages.keys() & start.card.languages.keys() - {card.source}:  # the source is divided already
        language, earlier = card.languages[lang], start.card.languages[lang]
        language.pieces = sorted({*language.pieces, *earlier.pieces})
        language.whole = sorted({*language.whole, *earlier.whole})
    model.dividers = card.dividers()
    if card.types != start.types or card.exits != start.card.exits:  # they would let a new type's sentences leave
        weights = {name: value for name, value in weights.items() if ".exits." not in name}
    for name in ("classes.weight", "classes.bias"):
        weights[name] = _rows(weights[name], [None, *_kept_only(start)], [None, *card.types])
    for module in (model.detector, model.detector.triggers):  # loading it to rehearse has checked the shapes
        module.load_state_dict(weights, strict=False)


def inherit_labels(card: NetworkCard, start: Start, settings: TrainSettings) -> None:
    """The roles of the kept types, and the attributes."""
    for name in start.card.roles.keys() & start.types if settings.arguments else ():
        card.roles[name] = sorted({*card.roles.get(name, ()), *start.card.roles[name]})
    for name, counts in start.card.attributes.items() if settings.attributes else ():
        card.attributes[name] = dict(sorted((Counter(counts) + Counter(card.attributes.get(name))).items()))
    card.roles, card.attributes = dict(sorted(card.roles.items())), dict(sorted(card.attributes.items()))


def inherit_arguments(head: ArgumentHead, start: Start) -> None:
    if not (describer := Describer.load(start.card, start.folder)):
        return
    weights = {name: torch.tensor(value) for name, value in describer.weights.items()}
    weights["types.weight"] = _rows(weights["types.weight"].T, _kept_only(start), head.card.types).T
    outputs: dict[str, list[Names]] = {
        "roles": [[None, *card.role_names] for card in (start.card, head.card)],
        "attributes": [_attribute_values(card) for card in (start.card, head.card)],
    }
    for layer, (old, new) in outputs.items():
        for name in (f"{layer}.weight", f"{layer}.bias"):
            weights[name] = _rows(weights[name], old, new)
    head.layers.load_state_dict(weights)


def _kept_only(start: Start) -> Names:
    return [name if name in start.types else False for name in start.card.types]


def _attribute_values(card: NetworkCard) -> Names:
    """The layer has one output even with no attributes."""
    return [(name, value) for name, values in card.attributes.items() for value in values] or [False]


def _rows(weights: Tensor, old: Names, new: Names) -> Tensor:
    """Each name's row. A new name starts as the mean of the others but None's, which stands for no label."""
    others = weights[1:] if old[0] is None else weights
    mean = others.sum(dim=0) / max(len(others), 1)
    return torch.stack([weights[old.index(name)] if name in old else mean for name in new])
