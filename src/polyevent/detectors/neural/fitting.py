"""The loop that co-trains the selector and the detector."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from polyevent.detectors.examples import Example
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.checkpoints import Progress, load_checkpoint, save_checkpoint, trained_weights
from polyevent.detectors.neural.mixture import Mixture
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.neural.readers import EncoderReader
from polyevent.detectors.neural.selector import CandidateBatch, Choice, Selector
from polyevent.detectors.neural.settings import MethodSettings
from polyevent.errors import PolyeventError
from polyevent.lexicon.alignment.space import SharedSpace

log = logging.getLogger(__name__)

WARM_UP = 0.08  # of the updates
NEW_LAYER_RATE = 5e-4  # for the layers that an encoder does not bring
EXIT_RATE = 4e-3
ARGUMENT_RATE = 1e-3
RANGE_BATCHES = 8
WEIGHT_DECAY = 0.01
DRIFT_WEIGHT = 0.02  # the detection loss alone would soon make the selector always take the easiest candidate
MIN_HELDOUT_TRIGGERS = 40  # with fewer, a trigger or two moves F1 by more than F1_NOISE
F1_NOISE = 5.0  # held-out F1 must fall by more than this before an earlier epoch is preferred


@dataclass
class Trainer:
    detector: Detector
    selector: Selector
    space: SharedSpace
    settings: MethodSettings
    translated_weight: float
    seed: int
    heldout_f1: Callable[[], float]
    checkpoint: Path | None = None
    arguments: ArgumentHead | None = None
    heldout_triggers: int = 0

    def __post_init__(self) -> None:
        self.network = torch.nn.ModuleDict({"detector": self.detector, "selector": self.selector})
        if self.arguments is not None:
            self.network["arguments"] = self.arguments
        self.device = self.detector.reader.device

    def fit(self, mixture: Mixture) -> list[dict[str, Any]]:
        """Train, and give each epoch's figures. Ends with the last epoch that is about as good as the best."""
        optimiser, progress = self._optimiser(), Progress()
        path, epochs = self.checkpoint, self.settings.epochs
        if path and path.exists():
            progress = load_checkpoint(path, self.network, optimiser)
            log.info("resuming after epoch %d of %d", len(progress.history), epochs)
        for epoch in range(len(progress.history), epochs):
            random = np.random.default_rng([self.seed, epoch])
            torch.manual_seed(int(random.integers(2**62)))
            before = progress.kept or {name: value.clone() for name, value in trained_weights(self.network).items()}
            loss = self._epoch(mixture.epoch(self.settings, epoch, random), optimiser, epoch)
            f1 = self.heldout_f1()
            best = max((row["heldout_f1"] for row in progress.history), default=0.0)
            # Without translated text nothing is learnt of the source, so its score says nothing.
            is_telling = self.translated_weight and self.heldout_triggers >= MIN_HELDOUT_TRIGGERS
            progress.kept = before if f1 < best - F1_NOISE and is_telling else {}
            progress.history.append({"epoch": epoch + 1, "loss": round(loss, 5), "heldout_f1": round(f1, 2)})
            log.info("epoch %d of %d: loss %.4f, held-out source F1 %.1f", epoch + 1, epochs, loss, f1)
            if path:
                save_checkpoint(path, self.network, optimiser, progress)
        self.network.load_state_dict(progress.kept, strict=False)
        self.network.eval()
        self.final_f1 = round(self.heldout_f1(), 2) if progress.kept else progress.history[-1]["heldout_f1"]
        return progress.history

    @torch.inference_mode()
    def measure_ranges(self, mixture: Mixture) -> None:
        """Record the sizes of the encoder's inputs on a few batches of training text."""
        reader = self.detector.reader
        assert isinstance(reader, EncoderReader)
        torch.manual_seed(self.seed)
        with reader.train().encoder.record_input_ranges() as reader.ranges:
            for batch in mixture.epoch(self.settings, 0, np.random.default_rng(self.seed))[:RANGE_BATCHES]:
                reader(reader.featurise_translated(batch, self._choice(batch)).inputs)
        reader.eval()

    def _choice(self, batch: list[Example]) -> Choice:
        return self.selector.draw(CandidateBatch.of(batch, self.space, self.device), self.settings.translated_share)

    def _optimiser(self) -> torch.optim.Optimizer:
        groups: dict[float, list[torch.nn.Parameter]] = {}
        for name, parameter in self.network.named_parameters():
            new = self.detector.pretrained and ".encoder." not in name
            if parameter.requires_grad:
                rate = EXIT_RATE if ".exits." in name else NEW_LAYER_RATE if new else self.settings.learning_rate
                rate = ARGUMENT_RATE if name.startswith("arguments.") else rate
                groups.setdefault(rate, []).append(parameter)
        described = [{"params": parameters, "peak": rate} for rate, parameters in groups.items()]
        return torch.optim.AdamW(described, weight_decay=WEIGHT_DECAY, fused=True)

    def _epoch(self, batches: list[list[Example]], optimiser: torch.optim.Optimizer, epoch: int) -> float:
        self.network.train()
        total, epochs = 0.0, self.settings.epochs
        for step, batch in enumerate(tqdm(batches, desc=f"epoch {epoch + 1}/{epochs}", unit="batch", leave=False)):
            done = (epoch + (step + 0.5) / len(batches)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            choice = self._choice(batch)
            loss = self.detector.loss(batch, choice, self.translated_weight, self.arguments)
            if not loss.isfinite():
                raise PolyeventError(f"params.yaml: training diverged in epoch {epoch + 1}. Lower its learning_rate.")
            (loss / self.settings.batch_words + DRIFT_WEIGHT * choice.drift).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad(set_to_none=False)  # allocating them anew costs a quarter of a step on a CPU
            total += loss.item()
        self.network.eval()
        return total / max(sum(len(example.words) for batch in batches for example in batch), 1)
