"""A model as one movable folder that works offline, and holds no code."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from polyevent.detectors.card import CARD, NetworkCard, read_card
from polyevent.detectors.loading import LoadOptions
from polyevent.detectors.model import Model
from polyevent.detectors.network import Detector
from polyevent.detectors.readers import EncoderReader, VectorReader
from polyevent.errors import PolyeventError
from polyevent.files import write_json
from polyevent.hardware import choose_device
from polyevent.lexicon.space import SharedSpace
from polyevent.parsing import load_saved_parser

WEIGHTS, VECTORS, ENCODER = "detector.safetensors", "vectors", "encoder"


def _own_weights(detector: Detector) -> dict[str, torch.Tensor]:
    """All but the encoder's, which keeps its own."""
    return {name: value for name, value in detector.state_dict().items() if not name.startswith("reader.encoder.")}


def save_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    reader, card = model.detector.reader, model.card.model_copy(deep=True)
    if isinstance(reader, EncoderReader):
        reader.encoder.save(folder / ENCODER)
    else:
        reader.space.save(folder / VECTORS, model.languages)
    for lang, own in card.languages.items():
        own.parser = model.parser(lang).save(folder)
    # Not `save_file`, whose file only its owner can read.
    (folder / WEIGHTS).write_bytes(save({name: value.cpu() for name, value in _own_weights(model.detector).items()}))
    write_json(card.model_dump(), folder / CARD)


def load_model(folder: Path, options: LoadOptions) -> Model:
    card, device = read_card(folder, NetworkCard), choose_device(options.device)
    if options.threads is not None:
        torch.set_num_threads(options.threads)
    reader: EncoderReader | VectorReader
    if card.method == "encoder":
        from polyevent.lexicon.encoder import Encoder

        reader = EncoderReader(Encoder.load(str(folder / ENCODER)))
    else:
        reader = VectorReader(SharedSpace(folder / VECTORS, folder / VECTORS, card.source, device, saved=True), device)
    detector = Detector(reader, card.types, card.graph_layers, card.hidden)
    try:
        weights = load_file(folder / WEIGHTS)
        if weights.keys() != _own_weights(detector).keys():
            raise RuntimeError("its layers are not the card's")
        detector.load_state_dict(weights, strict=False)
    except (SafetensorError, RuntimeError, OSError) as error:
        reason = str(error).splitlines()[0]
        raise PolyeventError(f"{folder / WEIGHTS}: cannot be loaded ({reason}). Copy the whole model again.") from error
    detector.to(device).eval()
    return Model(card, detector, lambda lang: load_saved_parser(card.languages[lang].parser, lang, folder))
