"""A model as one movable folder that works offline."""

import functools
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from polyevent.compute.devices import choose_device, tagging_precision
from polyevent.detectors.card import CARD, NetworkCard, read_card
from polyevent.detectors.loading import LoadOptions
from polyevent.detectors.model_hash import SELECTOR
from polyevent.detectors.neural import glossary
from polyevent.detectors.neural.architectures import BODIES
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.neural.plugins import body_of
from polyevent.detectors.neural.readers import EncoderReader, VectorReader
from polyevent.detectors.neural.selector import Selector
from polyevent.encoders.quantised import has_fast_int8, linear_layers, quantise
from polyevent.errors import PolyeventError
from polyevent.io.files import write_json
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.paths import table_path
from polyevent.parsing import load_saved_parser

WEIGHTS, VECTORS, ENCODER = "detector.safetensors", "vectors", "encoder"
RANGES, PLUGIN_FILE = "ranges.safetensors", "detector.py"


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


def save_model(model: NeuralModel, folder: Path, detector_file: Path | None = None) -> None:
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


def load_model(folder: Path, options: LoadOptions) -> NeuralModel:
    card, device = read_card(folder, NetworkCard), choose_device(options.device)
    code = None if card.detector in BODIES else folder / PLUGIN_FILE
    if code and not options.trust_code:
        raise PolyeventError(
            f"{folder}: its detector {card.detector!r:.60} is code, in {PLUGIN_FILE}. "
            "Read that file, and if you trust it, give --trust-code or trust_code=True."
        )
    if options.threads is not None:
        torch.set_num_threads(options.threads)
    reader = _reader(folder, card, device)
    detector = Detector(reader, card, body_of(card.detector, code))
    weights = _load_weights(
        folder / WEIGHTS, {name: value.shape for name, value in _weights_outside_encoder(detector).items()}
    )
    for module in (detector, detector.triggers):
        module.load_state_dict(weights, strict=False)
    detector.to(device).eval()
    model = NeuralModel(
        card, detector, lambda lang: load_saved_parser(card.language(lang).parser, lang, folder, options.device)
    )
    model.describer = Describer.load(card, folder)
    for lang in card.glossaries:
        path = table_path(folder / glossary.FOLDER, lang)
        model.glossaries[lang] = functools.cache(functools.partial(glossary.Glossary, path, lang, card.source))
    return model


def _reader(folder: Path, card: NetworkCard, device: torch.device) -> EncoderReader | VectorReader:
    if card.method != "encoder":
        return VectorReader(SharedSpace(folder / VECTORS, folder / VECTORS, card.source, device, saved=True), device)
    from polyevent.encoders.encoder import Encoder

    encoder = Encoder.load(str(folder / ENCODER), dtype=tagging_precision(device))
    if card.int8:
        ranges = _load_weights(
            folder / RANGES, {name: (layer.in_features,) for name, layer in linear_layers(encoder).items()}
        )
        if has_fast_int8(device):
            quantise(encoder, ranges)
    return EncoderReader(encoder, Exits(card.exits, encoder.width) if card.exits else None)


def _load_weights(path: Path, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, torch.Tensor]:
    try:
        # Format 1 had only graph layers, and named them so.
        weights = {re.sub(r"^graph\.", "body.layers.", name): value for name, value in load_file(path).items()}
        if {name: value.shape for name, value in weights.items()} != shapes:
            raise RuntimeError("its layers are not the card's")
    except (SafetensorError, RuntimeError, OSError) as error:
        reason = str(error).splitlines()[0]
        raise PolyeventError(f"{path}: cannot be loaded ({reason}). Copy the whole model again.") from error
    return weights
