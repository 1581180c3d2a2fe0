"""The layers between the reader and the head. `train.detector` names one of these, or a class of the user's."""

import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from polyevent.detectors.examples import Example
from polyevent.detectors.neural.graph import GraphLayer
from polyevent.detectors.neural.sentences import Sentences
from polyevent.text.spelling import word_key

CNN_REACH, CNN_POSITION_WIDTH = 7, 16  # words on each side; dimensions of a relative position
ATTENTION_HEADS = 4
FEATURE_ROWS = 1 << 15


class GraphConvolution(nn.Module):
    """The paper's detector. With `residual` it only adds to its input, as suits an encoder's states."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float, residual: bool = False) -> None:
        super().__init__()
        widths = itertools.pairwise([inputs, *[hidden] * layers])
        self.layers = nn.ModuleList(itertools.starmap(GraphLayer, widths))
        self.dropout, self.residual = nn.Dropout(dropout), residual

    def forward(self, states: Tensor, sentences: Sentences) -> Tensor:
        for layer in self.layers:
            update = layer(self.dropout(states), sentences.dependents, sentences.heads)
            states = states + update if self.residual else update
        return states


class Perceptron(nn.Sequential):
    """Each word alone."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        widths = itertools.pairwise([inputs, *[hidden] * layers])
        super().__init__(*(part for pair in widths for part in (nn.Dropout(dropout), nn.Linear(*pair), nn.ReLU())))

    def forward(self, states: Tensor, sentences: Sentences) -> Tensor:  # type: ignore[override]
        return super().forward(states)


class Convolution(nn.Module):
    """Nguyen and Grishman (2015): filters over a window around the word, with position embeddings, max-pooled."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.filters = nn.Dropout(dropout), nn.Linear(3 * inputs, hidden)
        self.positions = nn.Parameter(torch.randn(2 * CNN_REACH + 1, CNN_POSITION_WIDTH))
        self.position_filters = nn.Linear(CNN_POSITION_WIDTH, hidden, bias=False)

    def forward(self, states: Tensor, sentences: Sentences) -> Tensor:
        # A filter is linear, so its words' part is shared by every window that they are in.
        filtered = self.filters(sentences.window(self.dropout(states), 1).flatten(1))
        places = self.position_filters(self.positions).to(filtered.dtype)
        return torch.relu((sentences.window(filtered, CNN_REACH) + 4 * places).max(dim=1).values)


class Hybrid(nn.Module):
    """Feng et al. (2016): those filters beside a bidirectional LSTM's state."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.convolution, self.dropout = Convolution(inputs, hidden, layers, dropout), nn.Dropout(dropout)
        self.directions = nn.ModuleList(nn.LSTM(inputs, -(-hidden // 2), batch_first=True) for _ in range(2))

    def forward(self, states: Tensor, sentences: Sentences) -> Tensor:
        # Padding after a sentence changes nothing in it, so the backward LSTM reads each sentence reversed.
        lengths, rows = sentences.present.sum(dim=1), torch.arange(states.shape[0], device=states.device)
        dropped, order = self.dropout(states), rows + lengths[sentences.sentence_ids] - 1 - 2 * sentences.positions
        with torch.autocast(states.device.type, enabled=False):
            forward = sentences.unpadded(self.directions[0](sentences.padded(dropped))[0])
            backward = sentences.unpadded(self.directions[1](sentences.padded(dropped[order]))[0])[order]
        return torch.cat([self.convolution(states, sentences), forward, backward], dim=1)


class SelfAttention(nn.Module):
    """A Transformer layer with no positions, so blind to word order, over the output of `below`."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float, below: type = Perceptron) -> None:
        super().__init__()
        hidden = -(-hidden // ATTENTION_HEADS) * ATTENTION_HEADS
        self.below = below(inputs, hidden, max(layers, 1) if below is GraphConvolution else 1, dropout)
        self.layer = nn.TransformerEncoderLayer(hidden, ATTENTION_HEADS, hidden, dropout / 2, batch_first=True)

    def forward(self, states: Tensor, sentences: Sentences) -> Tensor:
        padded = sentences.padded(self.below(states, sentences).float())
        return sentences.unpadded(self.layer(padded, src_key_padding_mask=~sentences.present))


class Features(nn.Module):
    """Hsi et al. (2016): linear in the vectors around a word, its translations, and universal tags and relations."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.dense = nn.Dropout(dropout), nn.Linear(3 * inputs, min(hidden, 32))
        self.sparse = nn.EmbeddingBag(FEATURE_ROWS, self.dense.out_features, mode="sum")
        nn.init.zeros_(self.sparse.weight)

    def featurise(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """The hashed features of all words, and where each word's begin."""
        bags = [bag for example in examples for bag in self._bags(example)]
        rows = torch.tensor([zlib.crc32(ascii(name).encode()) % FEATURE_ROWS for bag in bags for name in bag])
        return rows, torch.tensor(list(itertools.accumulate(map(len, bags[:-1]), initial=0)))

    def forward(self, states: Tensor, sentences: Sentences) -> Tensor:
        return self.dense(sentences.window(self.dropout(states), 1).flatten(1)) + self.sparse(*sentences.features)

    @staticmethod
    def _bags(example: Example) -> Iterator[list[tuple[object, ...]]]:
        """A source word has its translations as features, and a target word itself."""
        tags = example.tags or [(None, None)] * len(example.words)
        for position, (word, head, (upos, deprel)) in enumerate(zip(example.words, example.heads, tags, strict=True)):
            forms = example.candidates[position].words if example.candidates else [word]
            words = [("word", word_key(form, example.target or example.lang)) for form in forms]
            yield [*words, ("upos", upos), ("deprel", deprel), ("arc", upos, deprel, head and tags[head - 1][0])]


Body = Callable[[int, int, int, float], nn.Module]

BODIES: dict[str, Body] = {
    "gcn": GraphConvolution,
    "mlp": Perceptron,
    "cnn": Convolution,
    "cnn-rnn": Hybrid,
    "self-attention": SelfAttention,
    "gcn-self-attention": partial(SelfAttention, below=GraphConvolution),
    "features": Features,
}
