"""The loop that trains the student."""

import itertools

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polyevent.detectors.card import FastCard
from polyevent.detectors.fast import network
from polyevent.detectors.fast.embeddings import BLOCK, Embeddings
from polyevent.detectors.fast.features import Bags, Spellings, bags_of
from polyevent.detectors.fast.subwords import subwords_of
from polyevent.detectors.fast.texts import Forms, Text
from polyevent.detectors.fast.words import Integers, firsts_of

RUN_WORDS, STEP_RUNS = 128, 32  # a step reads runs of words from all over the text
TABLE_RATE, GATE_RATE, LAYER_RATE = 0.15, 0.5, 3e-3
FEATURE_DROPOUT, WINDOW_DROPOUT, CONTEXT_DROPOUT = 0.2, 0.1, 0.2
SPELLING_DROPOUT = 0.25  # the share of words that only their subwords speak for, as they must for a new word
SUBWORD_GATE_SCALE = 3.0  # lets the subwords' part of the gate learn as quickly as the hashed part
GATE_MARGIN = 1.0  # words a little below the gate are trained on too
OTHER_WORDS = 0.02  # and this share of the rest


def _summed(table: Tensor, places: Integers, sizes: Integers, kept: np.ndarray | float = 1.0) -> Tensor:
    """As `vectors_of`, with each row times its number in `kept`."""
    shares = torch.from_numpy(kept / np.repeat(np.sqrt(sizes), sizes)).float()
    firsts = torch.from_numpy(firsts_of(sizes))
    return functional.embedding_bag(torch.from_numpy(places), table, firsts, mode="sum", per_sample_weights=shares)


def _in_bytes(table: Tensor) -> tuple[Tensor, Tensor]:
    """With a scale for each column."""
    scales = (table.abs().amax(dim=0) / 127).clamp(min=1e-12)
    return (table / scales).round_().to(torch.int8), scales


class HashedTable:
    """Trained by Adagrad. It starts as zeros, so that a feature that training never met says nothing."""

    def __init__(self, shape: tuple[int, ...], first_square: float) -> None:
        self.values, self._squares = torch.zeros(shape), torch.full(shape[:1], first_square)

    def vectors(self, bags: Bags, spelt: np.ndarray, random: np.random.Generator) -> Tensor:
        """For the next `update`. Only the bags that are `spelt` count."""
        rows, places = np.unique(bags.rows, return_inverse=True)
        self._rows = torch.from_numpy(rows)
        self._used = self.values.index_select(0, self._rows).requires_grad_()
        kept = (random.random(len(places)) > FEATURE_DROPOUT) * np.repeat(spelt, bags.sizes) / (1 - FEATURE_DROPOUT)
        return _summed(self._used, places, bags.sizes, kept)

    def update(self, rate: float) -> None:
        gradient = self._used.grad
        assert gradient is not None
        squares = self._squares.index_select(0, self._rows) + gradient.square().mean(dim=1)
        self._squares.index_copy_(0, self._rows, squares)
        self.values.index_add_(0, self._rows, gradient.mul_(-rate * squares.rsqrt()[:, None]))


class Student:
    """A subword's row is a projection of its embedding, so one that training never met still gets a useful row."""

    def __init__(self, card: FastCard, forms: Forms, embeddings: Embeddings) -> None:
        shapes, self._card, self._embeddings = card.shapes, card, embeddings
        runs = itertools.groupby(forms.ids, key=lambda key: key[0])
        spellings = [Spellings.of([form for _, form in run], lang) for lang, run in runs]
        self._bags = Bags.concatenate([bags_of(part, card.bits + card.gate_bits) for part in spellings])
        self._subwords = Bags.concatenate([subwords_of(part, embeddings.hashes) for part in spellings])
        self._firsts, self._first_subwords = firsts_of(self._bags.sizes), firsts_of(self._subwords.sizes)
        self._gate, self._table = HashedTable(shapes["gate"], 1e-2), HashedTable(shapes["table"], 1e-4)
        self._layers = {name: torch.randn(shapes[name]) / shapes[name][0] ** 0.5 for name in ("hidden", "output")}
        self._layers |= {f"{name}_bias": torch.full(shapes[f"{name}_bias"], 0.01) for name in list(self._layers)}
        self._projection = 0.05 * torch.randn(embeddings.vectors.shape[1], card.width)
        self._projection_bias = torch.zeros(card.width)
        dense = [*self._layers.values(), self._projection, self._projection_bias]
        self._optimiser = torch.optim.AdamW([tensor.requires_grad_() for tensor in dense], fused=True)

    def learn(self, text: Text, passes: int, done: tuple[float, float], random: np.random.Generator) -> float:
        """One epoch, which spans the shares `done` of all training. Gives the mean loss of a word."""
        size, total = len(text.form_ids), 0.0
        firsts = random.permutation(np.arange(0, passes * size, RUN_WORDS)) + random.integers(RUN_WORDS)
        for start in range(0, len(firsts), STEP_RUNS):
            batch = text.take((firsts[start : start + STEP_RUNS, None] + np.arange(RUN_WORDS)).ravel() % size)
            batch.opens[::RUN_WORDS] = True
            left = float(1 - np.interp(start / len(firsts), (0, 1), done))
            loss = self._loss(batch, random)
            loss.backward()
            self._optimiser.param_groups[0]["lr"] = LAYER_RATE * left
            self._optimiser.step()
            self._optimiser.zero_grad()
            self._gate.update(GATE_RATE)
            self._table.update(TABLE_RATE * left)
            total += loss.item()
        return total / (passes * size)

    def _subword_rows(self, embeddings: Tensor) -> Tensor:
        scales = torch.tensor([SUBWORD_GATE_SCALE] + [1.0] * (self._card.width - 1))
        return (embeddings.float() @ self._projection + self._projection_bias) * scales

    def _loss(self, batch: Text, random: np.random.Generator) -> Tensor:
        targets = batch.word_targets()
        event_probability = targets[:, :-1].sum(axis=1).clip(0, 1)
        forms, form_ids = np.unique(batch.form_ids, return_inverse=True)
        bags, subwords = self._bags.take(forms, self._firsts), self._subwords.take(forms, self._first_subwords)
        spelt = (subwords.sizes == 0) | (random.random(len(forms)) > SPELLING_DROPOUT)
        rows, places = np.unique(subwords.rows, return_inverse=True)
        embeddings = self._embeddings.vectors.index_select(0, torch.from_numpy(rows))
        shared = _summed(self._subword_rows(embeddings), places, subwords.sizes)
        gates = self._gate.vectors(bags, spelt, random) + shared[:, :1]
        gate_logits = network.gate_logits(gates).index_select(0, torch.from_numpy(form_ids))
        loss = functional.binary_cross_entropy_with_logits(
            gate_logits, torch.from_numpy(event_probability), reduction="sum"
        )

        passed = gate_logits.detach().numpy() > network.GATE - GATE_MARGIN
        centres = np.flatnonzero(passed | (event_probability > 0) | (random.random(len(passed)) < OTHER_WORDS))
        windows = network.window_form_ids(form_ids, np.cumsum(batch.opens), centres, self._card.reach, len(forms))
        hidden = random.random(windows.shape) < CONTEXT_DROPOUT
        hidden[:, self._card.reach] = False
        windows[hidden] = len(forms)
        is_needed = np.bincount(windows.ravel(), minlength=len(forms))[: len(forms)] > 0
        needed = Bags(bags.rows[np.repeat(is_needed, bags.sizes)] >> self._card.gate_bits, bags.sizes * is_needed)
        vectors = self._table.vectors(needed, spelt, random) + shared
        inputs = functional.pad(torch.cat([gates.detach(), vectors[:, 1:]], dim=1), (0, 0, 0, 1))
        inputs = inputs.index_select(0, torch.from_numpy(windows.ravel())).view(-1, len(self._layers["hidden"]))
        logits = network.logits(self._layers, functional.dropout(inputs, WINDOW_DROPOUT))
        wanted = torch.from_numpy(np.column_stack([1 - event_probability[centres], targets[centres]]))
        loss = loss + functional.cross_entropy(logits[:, :-1], wanted[:, :-1], reduction="sum")
        after_event = torch.from_numpy((event_probability * np.append(0, event_probability[:-1]))[centres]).float()
        return loss + functional.binary_cross_entropy_with_logits(
            logits[:, -1], wanted[:, -1], after_event, reduction="sum"
        )

    @torch.no_grad()
    def weights(self) -> dict[str, np.ndarray]:
        """With the tables in bytes."""
        tensors = {name: tensor.detach().clone() for name, tensor in self._layers.items()}
        tensors["table"], tensors["scales"] = _in_bytes(self._table.values)
        tensors["gate"], tensors["scales"][:1] = _in_bytes(self._gate.values)
        if not self._card.subwords:
            return {name: tensor.numpy() for name, tensor in tensors.items()}
        rows = torch.cat([self._subword_rows(block) for block in self._embeddings.vectors.split(BLOCK)])
        tensors["subword_table"], tensors["subword_scales"] = _in_bytes(rows)
        return {name: tensor.numpy() for name, tensor in tensors.items()} | {"subword_hashes": self._embeddings.hashes}
