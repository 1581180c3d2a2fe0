"""An encoder's states for many sequences at once, with no work spent on padding where its design allows."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

BERT_LAYOUT = {"bert", "camembert", "roberta", "xlm-roberta"}
LENGTH_STEP = 8

# Given a depth, and the states and places of the tokens that reached it: which of all tokens matter, if it can tell.
Watch = Callable[[int, Tensor, Tensor], Tensor | None]


class Blocks:
    """The sequences in groups of one padded length.

    That length depends on the sequence alone, so rounding treats it alike in any batch. Training needs no such care.
    """

    def __init__(self, sizes: np.ndarray, limit: int, together: bool, device: torch.device) -> None:
        firsts = np.cumsum(sizes) - sizes
        padded = np.minimum(
            np.full_like(sizes, sizes.max()) if together else -(-sizes // LENGTH_STEP) * LENGTH_STEP, limit
        )
        self.groups: list[tuple[Tensor, Tensor]] = []  # each place's token, and whether it has one
        places, offset = np.empty(sizes.sum(), dtype=np.int64), 0
        for length in np.unique(padded):
            present = np.arange(length) < sizes[padded == length, None]
            tokens = (firsts[padded == length, None] + np.arange(length)) * present
            places[tokens[present]] = offset + np.flatnonzero(present)
            offset += present.size
            self.groups.append((torch.from_numpy(tokens).to(device), torch.from_numpy(present).to(device)))
        self._places = torch.from_numpy(places).to(device)
        self.positions = torch.from_numpy(np.arange(sizes.sum()) - np.repeat(firsts, sizes)).to(device)

    def joined(self, outputs: Sequence[Tensor]) -> Tensor:
        """From a padded output for each group, a row for each token, in order."""
        return torch.cat([output.flatten(0, 1) for output in outputs]).index_select(0, self._places)


def _attended(attention: Any, states: Tensor, blocks: Blocks) -> Tensor:
    parts = [project(states) for project in (attention.query, attention.key, attention.value)]
    outputs = []
    for tokens, present in blocks.groups:
        shape = (*tokens.shape, attention.num_attention_heads, -1)
        query, key, value = (part.index_select(0, tokens.flatten()).view(shape).transpose(1, 2) for part in parts)
        scores = (query @ key.transpose(2, 3) * query.shape[3] ** -0.5).masked_fill(~present[:, None, None], -torch.inf)
        outputs.append((scores.softmax(dim=3) @ value).transpose(1, 2).flatten(2))
    return blocks.joined(outputs)


def is_packed(network: Any) -> bool:
    return network.config.model_type in BERT_LAYOUT and not getattr(network.config, "is_decoder", False)


def token_states(network: Any, sequences: Sequence[Sequence[int]], limit: int, watch: Watch | None = None) -> Tensor:
    """The last layer's state for every token, in order. No sequence is longer than `limit`.

    In a packed network, a sequence goes no further once `watch` wants none of its tokens, and its states are zeros.
    """
    device, lengths = network.device, np.array(list(map(len, sequences)))
    blocks = Blocks(lengths, limit, network.training, device)
    ids = torch.tensor(list(itertools.chain.from_iterable(sequences)), device=device)
    if not is_packed(network):
        outputs = [network(input_ids=ids[tokens], attention_mask=present) for tokens, present in blocks.groups]
        return blocks.joined([output.last_hidden_state for output in outputs])
    positions = blocks.positions + getattr(network.embeddings, "padding_idx", -1) + 1  # as RoBERTa counts them
    states = network.embeddings(input_ids=ids[None], position_ids=positions[None])[0]
    places = torch.arange(len(ids), device=device)
    for number, layer in enumerate(network.encoder.layer):
        if watch and (wanted := watch(number, states, places)) is not None:
            going = np.logical_or.reduceat(wanted[places].cpu().numpy(), np.cumsum(lengths) - lengths)
            kept = torch.from_numpy(np.repeat(going, lengths)).to(device)
            states, places, lengths = states[kept], places[kept], lengths[going]
            if not going.any():
                break
            blocks = Blocks(lengths, limit, network.training, device)
        states = layer.attention.output(_attended(layer.attention.self, states, blocks), states)
        states = layer.output(layer.intermediate(states), states)
    return states.new_zeros(len(ids), states.shape[1]).index_copy(0, places, states)
