"""Skip-gram vectors trained on the user's text, with character n-grams that give unseen words a vector too.

The model is fastText's (Bojanowski et al., 2017). It is trained in batches that share their negative samples.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import embedding_bag
from tqdm import tqdm

from polyevent.lexicon.vectors.table import Matrix

SHORTEST, LONGEST, BUCKETS = 3, 6, 100_000
WINDOW, NEGATIVES = 5, 5
SUBSAMPLING = 1e-3  # a word with a larger share of the text is left out at times
BATCH, SHARED_NEGATIVES = 1024, 64  # words
LEARNING_RATE = 0.05


def ngram_rows(word: str, buckets: int) -> list[int]:
    """fastText's hash of each n-gram: FNV-1a over its UTF-8 bytes, which are taken as signed."""
    characters, rows = [character.encode(errors="replace") for character in f"<{word}>"], []
    for start in range(len(characters)):
        code = 2166136261
        for length, character in enumerate(characters[start : start + LONGEST], 1):
            for byte in character:
                code = (code ^ (byte - 256 if byte > 127 else byte)) * 16777619 & 0xFFFFFFFF
            if length >= SHORTEST:
                rows.append(code % buckets)
    return rows


def ngram_vectors(ngrams: Matrix, words: Sequence[str]) -> Matrix:
    rows = [ngrams[ngram_rows(word, len(ngrams))].sum(axis=0) for word in words]
    return np.array(rows, dtype=np.float32).reshape(len(words), ngrams.shape[1])


class _AdagradTable:
    """Vectors that Adagrad trains, with one step size for each row."""

    def __init__(self, vectors: torch.Tensor) -> None:
        self.vectors, self._squares = vectors, torch.full((len(vectors),), 1e-8)

    def step(self, rows: torch.Tensor, directions: torch.Tensor, sources: torch.Tensor, weights: torch.Tensor) -> None:
        """Move each of `rows` along the direction that `sources` names for it, times its weight."""
        rows, order = rows.sort(stable=True)
        rows, counts = rows.unique_consecutive(return_counts=True)
        starts = counts.cumsum(0) - counts
        moves = embedding_bag(sources[order], directions, starts, mode="sum", per_sample_weights=weights[order])
        self._squares[rows] += moves.norm(dim=1).square() / moves.shape[1]
        self.vectors.index_add_(0, rows, moves.mul_(LEARNING_RATE * self._squares[rows, None].rsqrt()))


class _SkipGram:
    """A word's vector is the mean of its own row of `inputs` and its n-grams' rows."""

    def __init__(self, words: list[str], dimensions: int, random: np.random.Generator) -> None:
        self._rows = [np.array([BUCKETS + row, *ngram_rows(word, BUCKETS)]) for row, word in enumerate(words)]
        uniform = torch.from_numpy(random.random((BUCKETS + len(words), dimensions), np.float32))
        self.inputs = _AdagradTable(uniform.sub_(0.5).mul_(2 / dimensions))
        self.outputs = _AdagradTable(torch.zeros(len(words), dimensions))

    def embed(self, words: Sequence[int]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The words' vectors, the rows that they are made of, and the number of rows of each."""
        parts = [self._rows[word] for word in words]
        rows, sizes = torch.from_numpy(np.concatenate(parts)), torch.tensor(list(map(len, parts)))
        return embedding_bag(rows, self.inputs.vectors, sizes.cumsum(0) - sizes, mode="mean"), rows, sizes

    def learn(self, words: torch.Tensor, contexts: torch.Tensor, counted: torch.Tensor, noise: torch.Tensor) -> None:
        """A step up the log likelihood of each word's `contexts`, where `counted`, against `noise`."""
        vectors, rows, sizes = self.embed(words.tolist())
        true, false, places = self.outputs.vectors[contexts], self.outputs.vectors[noise], torch.arange(len(words))
        pull = torch.sigmoid(-(true @ vectors[:, :, None])[:, :, 0]) * counted
        push = torch.sigmoid(vectors @ false.T) * counted.sum(1, keepdim=True) * -NEGATIVES / len(noise)
        directions = (pull[:, None] @ true)[:, 0] + push @ false
        self.inputs.step(rows, directions, places.repeat_interleave(sizes), (1 / sizes).repeat_interleave(sizes))
        self.outputs.step(
            torch.cat([contexts[counted], noise]),
            torch.cat([vectors, push.T @ vectors]),
            torch.cat([counted.nonzero()[:, 0], len(words) + torch.arange(len(noise))]),
            torch.cat([pull[counted], torch.ones(len(noise))]),
        )


def train_skipgram(
    sentences: list[list[str]], dimensions: int, epochs: int, max_words: int, seed: int
) -> tuple[list[str], Matrix, Matrix]:
    """The most frequent words, their vectors and the n-grams' vectors."""
    counts = dict(Counter(word for sentence in sentences for word in sentence).most_common())
    ids, random = {word: row for row, word in enumerate(counts)}, np.random.default_rng(seed)
    text = np.fromiter((ids[word] for sentence in sentences for word in sentence), np.int64)
    sentence_ids = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    shares = np.array(list(counts.values())) / len(text)
    keep_rate, noise = np.sqrt(SUBSAMPLING / shares) + SUBSAMPLING / shares, np.cumsum(shares**0.75)
    model, steps = _SkipGram(list(counts), dimensions, random), np.r_[-WINDOW:0, 1 : WINDOW + 1]
    for _ in tqdm(range(epochs), desc="skip-gram", unit="epoch", leave=False):
        kept = np.flatnonzero(random.random(len(text)) < keep_rate[text])
        order = random.permutation(len(kept))
        for start in range(0, len(kept), BATCH):
            places = order[start : start + BATCH, None]
            inside = (places + steps).clip(0, len(kept) - 1)
            counted = (inside == places + steps) & (sentence_ids[kept[inside]] == sentence_ids[kept[places]])
            counted &= abs(steps) <= random.integers(1, WINDOW + 1, places.shape)
            samples = noise.searchsorted(random.random(SHARED_NEGATIVES) * noise[-1])
            model.learn(*map(torch.from_numpy, (text[kept[places[:, 0]]], text[kept[inside]], counted, samples)))
    words = list(counts)[:max_words]
    return words, model.embed(range(len(words)))[0].numpy(), model.inputs.vectors[:BUCKETS].numpy()
