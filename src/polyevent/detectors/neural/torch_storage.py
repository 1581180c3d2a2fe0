"""Saving a trained model as one movable folder, and its networks back into torch."""

import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save

from polyevent.compute.devices import tagging_precision
from polyevent.detectors.card import CARD, NetworkCard
from polyevent.detectors.model_hash import SELECTOR
from polyevent.detectors.neural.architectures import BODIES
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.model_files import ENCODER, PLUGIN_FILE, RANGES, VECTORS, WEIGHTS, read_weights
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.neural.plugins import body_of
from polyevent.detectors.neural.readers import AbsentReader, EncoderReader, VectorReader
from polyevent.detectors.neural.selector import Selector
from polyevent.io.files import write_json
from polyevent.lexicon.alignment.space import SharedSpace


def _weights_outside_encoder(detector: Detector) -> dict[str, torch.Tensor]:
    """Under their names in the file, where the trigger head's layers have no prefix."""
    weights = detector.state_dict().items()
    return {name.removeprefix("triggers."): value for name, value in weights if not name.startswith("reader.encoder.")}


def _save_weights(weights: dict[str, torch.Tensor], path: Path, **metadata: str) -> None:
    """Not with `save_file`, whose file only its owner can read."""
    path.write_bytes(save({name: value.cpu() for name, value in weights.items()}, metadata or None))


def save_selector(selector: Selector, folder: Path) -> None:
    _save_weights(selector.state_dict(), folder / SELECTOR, form=selector.form)


def load_selector(folder: Path) -> Selector:
    with safe_open(folder / SELECTOR, framework="pt") as stored:
        selector = Selector(stored.get_tensor("interaction").shape[1], stored.metadata()["form"])
    selector.load_state_dict(load_file(folder / SELECTOR))
    return selector.eval()


def save_model(model: NeuralModel[Detector], folder: Path, detector_file: Path | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if detector_file:
        shutil.copyfile(detector_file, folder / PLUGIN_FILE)
    reader, card = model.detector.reader, model.card.model_copy(deep=True)
    if isinstance(reader, EncoderReader):
        reader.encoder.save(folder / ENCODER)
        if card.int8:
            _save_weights(reader.ranges, folder / RANGES)
    else:
        reader.space.save(folder / VECTORS, model.languages)
    for lang, language in card.languages.items():
        language.parser = model.parser(lang).save(folder)
    _save_weights(_weights_outside_encoder(model.detector), folder / WEIGHTS)
    if model.describer:
        model.describer.save(folder)
    write_json(card.model_dump(), folder / CARD)


def load_detector(folder: Path, card: NetworkCard, device: torch.device, dtype: torch.dtype | None = None) -> Detector:
    """An encoder's weights get `dtype`, or else the quickest for tagging. A detector that is the user's code is run."""
    if card.method != "encoder":
        space = SharedSpace(folder / VECTORS, folder / VECTORS, card.source, device, saved=True)
        return _detector(folder, card, VectorReader(space, device)).to(device)
    from polyevent.encoders.encoder import Encoder

    encoder = Encoder.load(str(folder / ENCODER), dtype=dtype or tagging_precision(device))
    return _detector(folder, card, EncoderReader(encoder, _exits(card, encoder.width))).to(device)


def load_without_encoder(folder: Path, card: NetworkCard, width: int) -> tuple[Detector, dict[str, np.ndarray]]:
    """The body and the head, and all the weights outside the encoder."""
    detector = _detector(folder, card, AbsentReader(width, _exits(card, width)))
    return detector, {name: value.numpy() for name, value in _weights_outside_encoder(detector).items()}


def _exits(card: NetworkCard, width: int) -> Exits | None:
    return Exits(card.exits, width) if card.exits else None


def _detector(folder: Path, card: NetworkCard, reader: VectorReader | EncoderReader | AbsentReader) -> Detector:
    detector = Detector(reader, card, body_of(card.detector, None if card.detector in BODIES else folder / PLUGIN_FILE))
    stored = read_weights(folder, {name: value.shape for name, value in _weights_outside_encoder(detector).items()})
    for module in (detector, detector.triggers):
        module.load_state_dict({name: torch.from_numpy(value) for name, value in stored.items()}, strict=False)
    return detector.eval()
