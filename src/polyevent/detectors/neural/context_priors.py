"""Rescoring each word's candidates by how its sentence moves the encoder's state of it. Nothing is trained."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm

from polyevent.compute.devices import mixed_precision
from polyevent.detectors.examples import Candidates, Example, batches_of
from polyevent.encoders.encoder import Encoder
from polyevent.errors import PolyeventError
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.vectors.table import unit

BATCH_WORDS = 1024


class ContextPriors:
    """Reads the source's `examples` once, for all targets."""

    def __init__(self, examples: Sequence[Example], source: str, space: SharedSpace, bonus: float) -> None:
        if space.origin(source)["from"] != "encoder":
            raise PolyeventError(
                f"params.yaml: translate.context_bonus is {bonus:g}, but {source}'s vectors are not an encoder's. "
                f"Set it to 0, or write `from: encoder` in embed.vectors.{source}."
            )
        self._space, self._bonus = space, bonus
        self._states: dict[tuple[str, ...], np.ndarray] = {}
        for batch in tqdm(batches_of(examples, BATCH_WORDS), desc="context", leave=False, delay=1, disable=None):
            read = [examples[at] for at in batch]
            for example, states in zip(read, _word_states(space.encoder(source), read), strict=True):
                self._states[tuple(example.words)] = unit(states).astype(np.float16)
        total = sum(states.sum(axis=0, dtype=np.float32) for states in self._states.values())
        self._mean = total / max(sum(map(len, self._states)), 1)

    def rescored(self, example: Example, candidates: Sequence[Candidates], target: str) -> list[Candidates]:
        """Each prior gains the candidate's cosine to the word in its sentence, less that to the word alone."""
        shifts = unit(self._states[tuple(example.words)] - self._mean) - self._space.lookup(example.lang, example.words)
        vectors = self._space.lookup(target, [word for entry in candidates for word in entry.words])
        owners = np.repeat(np.arange(len(candidates)), [len(entry.words) for entry in candidates])
        gains = iter((self._bonus * np.einsum("ij,ij->i", vectors, shifts[owners])).tolist())
        return [Candidates(words, tuple(prior + next(gains) for prior in priors)) for words, priors in candidates]


@torch.inference_mode()
def _word_states(encoder: Encoder, examples: Sequence[Example]) -> list[np.ndarray]:
    """For each sentence, the mean state of each word's subwords."""
    sentences = [encoder.splitter.sentence(example.words, example.lang) for example in examples]
    sequences = [sequence for sentence in sentences for sequence in sentence.sequences]
    with mixed_precision(encoder.device):
        states = encoder(encoder.pack(sequences)).float().cpu().numpy()
    windows = iter(np.split(states, list(itertools.accumulate(map(len, sequences)))))
    found = []
    for _, kept, counts in sentences:
        subwords = np.concatenate([next(windows)[rows.start : rows.stop] for rows in kept])
        found.append(np.add.reduceat(subwords, np.cumsum(counts) - counts) / np.array(counts, np.float32)[:, None])
    return found
