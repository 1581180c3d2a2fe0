"""The detector's first layer: a vector for each word, from static vectors or from an encoder.

A reader's `featurise` methods turn sentences into the tensors that its `forward` reads.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.examples import Example
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.rewriting import rewritten_with
from polyevent.detectors.neural.selector import Choice, word_vectors
from polyevent.encoders.packing import PackedTokens
from polyevent.lexicon.alignment.space import SharedSpace

if TYPE_CHECKING:
    from polyevent.encoders.encoder import Encoder


class Subwords(NamedTuple):
    tokens: PackedTokens  # of the encoder's windows
    rows: Tensor  # for each subword, the token that stands for it
    word_ids: Tensor  # and its word
    counts: Tensor  # each word's number of subwords

    def pooled(self, values: Tensor) -> Tensor:
        """From a row for each token, each word's mean."""
        subwords = values.index_select(0, self.rows).float()
        sums = subwords.new_zeros(self.counts.shape[0], values.shape[1]).index_add(0, self.word_ids, subwords)
        return sums / self.counts[:, None]


ReaderInputs = Subwords | Tensor


class TranslatedBatch(NamedTuple):
    inputs: ReaderInputs
    examples: Sequence[Example]  # the sentences as they are read
    credit: Tensor | float = 1.0  # ones to weigh each word's loss by, which pass a gradient to the selector


class WordStates(NamedTuple):
    states: Tensor  # a row for each word of the batch
    exit_logits: Tensor | None = None  # words × exits


class VectorReader(nn.Module):
    """`liu2019`: the vector of each word, or of its chosen translation."""

    def __init__(self, space: SharedSpace, device: torch.device) -> None:
        super().__init__()
        self.space, self.device, self.width = space, device, space.dimensions()

    def featurise(self, examples: Sequence[Example], one_group: bool = False) -> Tensor:
        return torch.from_numpy(word_vectors(examples, self.space)).to(self.device)

    def featurise_translated(self, examples: Sequence[Example], choice: Choice) -> TranslatedBatch:
        options = choice.options
        vectors = choice.weights[:, :1] * options.words + (choice.weights[:, 1:, None] * options.candidates).sum(1)
        return TranslatedBatch(vectors, examples)

    def forward(self, vectors: Tensor) -> WordStates:
        return WordStates(vectors * self.width**0.5)


class AbsentReader(nn.Module):
    """Stands in for an encoder that ONNX Runtime runs, below a body that only torch can run."""

    def __init__(self, width: int, exits: Exits | None) -> None:
        super().__init__()
        self.width, self.exits, self.device = width, exits, torch.device("cpu")


class EncoderReader(nn.Module):
    """`encoder`: the mean state of each word's subwords, after the chosen translations are written in."""

    def __init__(
        self, encoder: "Encoder", exits: Exits | None, endings: Mapping[str, frozenset[str]] | None = None
    ) -> None:
        """`endings` are, by target, the words that are left out of a trigger when its translation ends in them."""
        super().__init__()
        self.encoder, self.width, self.endings = encoder, encoder.width, endings or {}
        self.exits = exits
        self.ranges: dict[str, Tensor] = {}  # of the linear layers' inputs, measured after training

    @property
    def device(self) -> torch.device:
        return self.encoder.device

    def featurise(self, examples: Sequence[Example], one_group: bool = False) -> Subwords:
        """With `one_group`, all windows are padded to one length."""
        sequences, rows, counts, offset = list[list[int]](), list[int](), list[int](), 0
        for example in examples:
            tokens = self.encoder.splitter.sentence(example.words, example.lang)
            sequences += tokens.sequences
            counts += tokens.counts
            for ids, kept in zip(tokens.sequences, tokens.kept, strict=True):
                rows += range(offset + kept.start, offset + kept.stop)
                offset += len(ids)
        sizes = torch.tensor(counts)
        tensors = (torch.tensor(rows), torch.repeat_interleave(sizes), sizes)
        return Subwords(self.encoder.pack(sequences, one_group), *(tensor.to(self.device) for tensor in tensors))

    def featurise_translated(self, examples: Sequence[Example], choice: Choice) -> TranslatedBatch:
        rewritten, counts = rewritten_with(examples, choice.picked, self.endings)
        originals = torch.repeat_interleave(torch.tensor(counts)).to(self.device)
        credit = choice.credit.index_select(0, originals)
        return TranslatedBatch(self.featurise(rewritten, one_group=True), rewritten, credit)

    def forward(self, subwords: Subwords) -> WordStates:
        exit_logits = []

        def judge(depth: int, states: Tensor) -> None:
            if self.exits and depth in self.exits.depths:
                exit_logits.append(subwords.pooled(self.exits.logits(depth, states)[:, None]))

        with mixed_precision(self.device, self.encoder.network.dtype == torch.float32):
            states = self.encoder(subwords.tokens, judge)
        return WordStates(subwords.pooled(states), torch.cat(exit_logits, dim=1) if exit_logits else None)
