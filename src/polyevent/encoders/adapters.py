"""What differs between encoder architectures. To run another one without padding, add it to `ADAPTERS`."""

import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from polyevent.encoders.packing import PackedTokens, PaddedGroups
from polyevent.encoders.subwords import max_length_of

LayerHook = Callable[[int, Tensor], None]  # called before each layer, with the depth and the tokens' states


class Adapter:
    """Any architecture, through Transformers' forward pass on padded batches."""

    packed = False  # whether its layers read a row for each token, as early exits and 8-bit layers need

    def __init__(self, network: Any) -> None:
        self.network, self.max_length = network, max_length_of(network.config)

    @staticmethod
    def configure(config: Any, dropout: float, layer_share: float) -> None:
        """Set the dropout, and keep that share of the layers. Attention gets dropout only if nothing else has any."""
        rates = [key for key, value in config.to_dict().items() if type(value) in (int, float)]
        keys = [key for key in rates if re.search("dropout|pdrop", key) and not re.match("classif|summary|pool", key)]
        outside_attention = [key for key in keys if not re.search("attention|attn", key)]
        for key in keys:
            setattr(config, key, float(dropout) if key in (outside_attention or keys) else 0.0)
        config.num_hidden_layers = max(round(layer_share * config.num_hidden_layers), 1)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]

    @property
    def layers(self) -> nn.ModuleList:
        return next((module for module in self.network.modules() if isinstance(module, nn.ModuleList)), nn.ModuleList())

    def states(self, tokens: PackedTokens, hook: LayerHook | None = None) -> Tensor:
        """The last layer's state for every token, in order."""
        outputs = [self.network(input_ids=tokens.ids[rows], attention_mask=mask) for rows, mask in tokens.layout.groups]
        return tokens.layout.unpadded([output.last_hidden_state for output in outputs])


class BertAdapter(Adapter):
    packed = True

    @property
    def first_position(self) -> int:
        return 0

    def states(self, tokens: PackedTokens, hook: LayerHook | None = None) -> Tensor:
        ids, layout = tokens
        positions = layout.positions + self.first_position
        states = self.network.embeddings(input_ids=ids[None], position_ids=positions[None])[0]
        for depth, layer in enumerate(self.network.encoder.layer):
            if hook:
                hook(depth, states)
            states = layer.attention.output(_self_attention(layer.attention.self, states, layout), states)
            states = layer.output(layer.intermediate(states), states)
        return states


class RobertaAdapter(BertAdapter):
    @property
    def first_position(self) -> int:
        return self.network.embeddings.padding_idx + 1


def _self_attention(attention: Any, states: Tensor, layout: PaddedGroups) -> Tensor:
    parts = [project(states) for project in (attention.query, attention.key, attention.value)]
    outputs = []
    for rows, present in layout.groups:
        shape = (*rows.shape, attention.num_attention_heads, attention.attention_head_size)
        query, key, value = (part.index_select(0, rows.flatten()).view(shape).transpose(1, 2) for part in parts)
        scores = (query @ key.transpose(2, 3) * shape[3] ** -0.5).masked_fill(~present[:, None, None], -torch.inf)
        outputs.append((scores.softmax(dim=3) @ value).transpose(1, 2).flatten(2))
    return layout.unpadded(outputs)


ADAPTERS: dict[str, type[Adapter]] = {
    "bert": BertAdapter,
    "camembert": RobertaAdapter,
    "roberta": RobertaAdapter,
    "xlm-roberta": RobertaAdapter,
}


def adapter_for(config: Any) -> type[Adapter]:
    return Adapter if getattr(config, "is_decoder", False) else ADAPTERS.get(config.model_type, Adapter)
