"""Word vectors from an encoder's embedding table alone, which is quick enough for whole dictionaries."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from polyevent.encoders.encoder import Encoder
from polyevent.lexicon.vectors.table import Matrix


class SubwordVectors:
    def __init__(self, name: str) -> None:
        self._encoder = Encoder.load(name, layer_share=0)
        self._table = self._encoder.network.get_input_embeddings().weight.detach()
        self._mean = self._table.mean(dim=0)

    def __call__(self, words: Sequence[str]) -> Matrix:
        """The mean of each word's subwords, of unit length."""
        pieces = list(map(self._encoder.subwords, words))
        offsets = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(dim=0)
        ids = torch.tensor([piece for subwords in pieces for piece in subwords])
        return functional.normalize(functional.embedding_bag(ids, self._table, offsets) - self._mean).numpy()
