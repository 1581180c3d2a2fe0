"""Choosing each word's translation in its context."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.examples import Example
from polyevent.detectors.neural.linear import fused_linear
from polyevent.lexicon.alignment.space import SharedSpace

WIDTH = 64
TEMPERATURE = 0.15  # the difference in prior that makes one candidate e times as likely as another
IMPOSSIBLE = -1e4


def word_vectors(examples: Sequence[Example], space: SharedSpace, allow_missing: bool = False) -> np.ndarray:
    """With `allow_missing`, zeros in a language without vectors, which only an encoder can read."""
    matrices = []
    for lang, run in itertools.groupby(examples, lambda example: example.lang):
        words = [word for example in run for word in example.words]
        if allow_missing and not space.has(lang):
            matrices.append(np.zeros((len(words), space.dimensions()), np.float32))
        else:
            matrices.append(space.lookup(lang, words))
    return np.concatenate(matrices)


@dataclass
class CandidateBatch:
    """The words of a batch, in order, with their J candidates."""

    lengths: list[int]
    words: Tensor  # words × dimensions
    candidates: Tensor  # words × J × dimensions
    priors: Tensor  # words × J, as logits; IMPOSSIBLE where a word has fewer candidates

    @classmethod
    def of(cls, examples: Sequence[Example], space: SharedSpace, device: torch.device) -> "CandidateBatch":
        lengths = [len(example.words) for example in examples]
        words = word_vectors(examples, space, allow_missing=True)
        width = max((len(entry.words) for example in examples for entry in example.candidates), default=0) or 1
        candidates = np.zeros((len(words), width, words.shape[1]), dtype=np.float32)
        priors = np.full((len(words), width), IMPOSSIBLE, dtype=np.float32)
        for target in dict.fromkeys(example.target for example in examples if example.target and example.candidates):
            chosen = [example.target == target and bool(example.candidates) for example in examples]
            lists = [entry for example in itertools.compress(examples, chosen) for entry in example.candidates]
            rows, columns = np.nonzero(np.arange(width) < np.array([len(entry.words) for entry in lists])[:, None])
            rows = np.flatnonzero(np.repeat(chosen, lengths))[rows]
            candidates[rows, columns] = space.lookup(target, [word for entry in lists for word in entry.words])
            priors[rows, columns] = np.array([prior for entry in lists for prior in entry.priors]) / TEMPERATURE
        return cls(lengths, *(torch.from_numpy(array).to(device) for array in (words, candidates, priors)))


@dataclass
class Choice:
    """One draw for each word of a batch. Column 0 keeps the word; column j takes its jth candidate."""

    options: CandidateBatch
    picked: list[int]
    weights: Tensor  # one-hot in value, with the gradient of the selector's probabilities
    credit: Tensor  # one in value, with the gradient of the draw's log probability: for text, which has no gradient
    drift: Tensor  # mean KL divergence of the selector from its prior


class Selector(nn.Module):
    """Self-attention gives each word a context c, and each candidate y scores cᵀAy on top of its prior.

    `printed` is the paper's tanh([c; y]·w + b), whose order cannot depend on c. `prior` learns nothing.
    """

    def __init__(self, dimensions: int, form: str = "context") -> None:
        super().__init__()
        self.form = form
        self.attention = nn.Linear(dimensions, 3 * WIDTH)
        self.interaction = nn.Parameter(torch.zeros(WIDTH, dimensions))
        self.printed = nn.Linear(WIDTH + dimensions, 1)

    def context(self, options: CandidateBatch) -> Tensor:
        lengths = torch.tensor(options.lengths, device=options.words.device)
        present = torch.arange(max(options.lengths), device=lengths.device) < lengths[:, None]
        with mixed_precision(lengths.device, self.training):
            projected = torch.tanh(
                fused_linear(options.words * options.words.shape[1] ** 0.5, self.attention)[0].float()
            )
        padded = projected.new_zeros((*present.shape, 3 * WIDTH)).masked_scatter(present[..., None], projected)
        query, key, value = padded.chunk(3, dim=-1)
        scores = (query @ key.transpose(1, 2) / WIDTH**0.5).masked_fill(~present[:, None], IMPOSSIBLE)
        return (scores.softmax(dim=-1) @ value)[present]

    def forward(self, options: CandidateBatch) -> Tensor:
        """The logits of each word's candidates."""
        if self.form == "prior":
            return options.priors
        context = self.context(options)
        if self.form == "printed":
            joined = torch.cat([context[:, None].expand(-1, options.priors.shape[1], -1), options.candidates], dim=-1)
            return torch.tanh(self.printed(joined)[..., 0]).masked_fill(options.priors == IMPOSSIBLE, IMPOSSIBLE)
        return options.priors + (options.candidates * (context @ self.interaction)[:, None]).sum(dim=-1)

    def draw(self, options: CandidateBatch, share: tuple[float, float]) -> Choice:
        """Translate a random share of each sentence's words, sampling each from the selector."""
        log_weights, device = self(options).log_softmax(dim=-1), options.words.device
        weights = log_weights.exp()
        sampled = torch.multinomial(weights.detach(), 1)[:, 0]
        shares = torch.empty(len(options.lengths), device=device).uniform_(*share)
        chances = shares.repeat_interleave(torch.tensor(options.lengths, device=device))
        translated = (torch.rand_like(chances) < chances) & (options.priors[:, 0] != IMPOSSIBLE)
        picked = (sampled + 1) * translated
        gradient = functional.pad((weights - weights.detach()) * translated[:, None], (1, 0))
        drift = (weights * (log_weights - options.priors.log_softmax(dim=-1))).sum(dim=-1).mean()
        drawn = log_weights.gather(1, sampled[:, None])[:, 0] * translated
        one_hot = functional.one_hot(picked, gradient.shape[1])
        return Choice(options, picked.tolist(), one_hot + gradient, 1 + drawn - drawn.detach(), drift)
