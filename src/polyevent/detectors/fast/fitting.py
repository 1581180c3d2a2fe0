"""The loop that trains the student."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polyevent.detectors.card import FastCard
from polyevent.detectors.fast import network
from polyevent.detectors.fast.encoded_batches import EncodedBatch
from polyevent.detectors.fast.words import firsts_of

BATCHES_PER_STEP = 8
TABLE_RATE, GATE_RATE, LAYER_RATE = 0.15, 0.5, 2e-3
FEATURE_DROPOUT, WINDOW_DROPOUT, CONTEXT_DROPOUT = 0.2, 0.1, 0.2
GATE_MARGIN = 1.0  # words a little below the gate are trained on too
OTHER_WORDS = 0.02  # and this share of the rest


class Student:
    def __init__(self, card: FastCard) -> None:
        shapes, self.reach = card.shapes, card.reach
        # Zeros, so that a feature that training never met says nothing.
        self.table, self._squares = torch.zeros(shapes["table"]), torch.zeros(shapes["table"][0], 2)
        self.layers = {name: torch.randn(shapes[name]) / shapes[name][0] ** 0.5 for name in ("hidden", "output")}
        self.layers |= {f"{name}_bias": torch.full(shapes[f"{name}_bias"], 0.01) for name in list(self.layers)}
        self._optimiser = torch.optim.AdamW([p.requires_grad_() for p in self.layers.values()], fused=True)

    def learn(self, batches: list[EncodedBatch], done: tuple[float, float], random: np.random.Generator) -> float:
        """One epoch, which spans the shares `done` of all training. Gives the mean loss of a word."""
        order, total = random.permutation(len(batches)), 0.0
        for start in range(0, len(order), BATCHES_PER_STEP):
            left = 1 - np.interp(start / len(order), (0, 1), done)
            batch = EncodedBatch.concatenate([batches[number] for number in order[start : start + BATCHES_PER_STEP]])
            total += self._step(batch, float(left), random)
        return total / sum(len(batch.form_ids) for batch in batches)

    def _step(self, batch: EncodedBatch, rate: float, random: np.random.Generator) -> float:
        rows, places = torch.from_numpy(batch.bags.rows).unique(return_inverse=True)
        used = self.table.index_select(0, rows).requires_grad_()
        kept = (random.random(len(places)) > FEATURE_DROPOUT) / (1 - FEATURE_DROPOUT)
        shares = torch.from_numpy(kept / np.repeat(np.sqrt(batch.bags.sizes), batch.bags.sizes)).float()
        firsts = torch.from_numpy(firsts_of(batch.bags.sizes))
        loss = self._loss(
            functional.embedding_bag(places, used, firsts, mode="sum", per_sample_weights=shares), batch, random
        )
        loss.backward()
        self._optimiser.param_groups[0]["lr"] = LAYER_RATE * rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        assert used.grad is not None
        self._update_rows(rows, used.grad, rate)
        return loss.item()

    def _update_rows(self, rows: Tensor, gradient: Tensor, rate: float) -> None:
        """Adagrad, with one sum of squares for a row's gate and one for the rest of it."""
        squared = gradient.square()
        squares = self._squares[rows] + torch.stack([squared[:, 0], squared[:, 1:].mean(dim=1)], dim=1)
        self._squares[rows] = squares
        steps = torch.tensor([GATE_RATE, TABLE_RATE * rate]) * (squares + torch.tensor([1e-2, 1e-4])).rsqrt()
        gradient[:, 0] *= steps[:, 0]
        gradient[:, 1:] *= steps[:, 1:]
        self.table.index_add_(0, rows, gradient.neg_())

    def _loss(self, vectors: Tensor, batch: EncodedBatch, random: np.random.Generator) -> Tensor:
        targets = np.zeros((len(batch.form_ids), batch.targets.shape[1]), dtype=np.float32)
        targets[batch.marked] = batch.targets
        event_probability = targets[:, :-1].sum(axis=1).clip(0, 1)
        gates = network.gate_logits(vectors).index_select(0, torch.from_numpy(batch.form_ids))
        loss = functional.binary_cross_entropy_with_logits(gates, torch.from_numpy(event_probability), reduction="sum")

        passed = gates.detach().numpy() > network.GATE - GATE_MARGIN
        centres = np.flatnonzero(passed | (event_probability > 0) | (random.random(len(passed)) < OTHER_WORDS))
        windows = network.window_form_ids(batch.form_ids, batch.document_ids, centres, self.reach, len(vectors))
        hidden = random.random(windows.shape) < CONTEXT_DROPOUT
        hidden[:, self.reach] = False
        windows[hidden] = len(vectors)
        inputs = functional.pad(torch.cat([vectors[:, :1].detach(), vectors[:, 1:]], dim=1), (0, 0, 0, 1))
        inputs = inputs.index_select(0, torch.from_numpy(windows.ravel())).view(-1, len(self.layers["hidden"]))
        logits = network.logits(self.layers, functional.dropout(inputs, WINDOW_DROPOUT))
        wanted = torch.from_numpy(np.column_stack([1 - event_probability[centres], targets[centres]]))
        loss = loss + functional.cross_entropy(logits[:, :-1], wanted[:, :-1], reduction="sum")
        after_event = torch.from_numpy(
            event_probability[centres] * np.append(0, event_probability[:-1])[centres]
        ).float()
        return loss + functional.binary_cross_entropy_with_logits(
            logits[:, -1], wanted[:, -1], after_event, reduction="sum"
        )

    def weights(self) -> dict[str, np.ndarray]:
        """With the table in bytes, and a scale for each of its columns."""
        scales = (self.table.abs().amax(dim=0) / 127).clamp(min=1e-12)
        tensors = {"table": (self.table / scales).round().to(torch.int8), "scales": scales, **self.layers}
        return {name: tensor.detach().numpy().copy() for name, tensor in tensors.items()}
