"""Opening a neural model's folder. torch is imported only for the parts that ONNX Runtime does not run."""

import functools
import sys
from pathlib import Path

from polyevent.compute.processor import default_threads, has_torch, stays_on_cpu
from polyevent.detectors.card import NetworkCard, read_card
from polyevent.detectors.loading import LoadOptions
from polyevent.detectors.neural import glossary
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.model_files import ENCODER, PLUGIN_FILE, RANGES, read_weights
from polyevent.detectors.neural.onnx_detector import GraphClassifier, OnnxDetector
from polyevent.detectors.neural.reading import SentenceDetector
from polyevent.detectors.neural.settings import DETECTORS
from polyevent.encoders.onnx_encoder import OnnxEncoder, runnable_config
from polyevent.errors import PolyeventError
from polyevent.lexicon.paths import table_path
from polyevent.parsing import Parser, load_saved_parser


def load_model(folder: Path, options: LoadOptions) -> NeuralModel:
    card = read_card(folder, NetworkCard)
    if card.detector not in DETECTORS and not options.trust_code:
        raise PolyeventError(
            f"{folder}: its detector {card.detector!r:.60} is code, in {PLUGIN_FILE}. "
            "Read that file, and if you trust it, give --trust-code or trust_code=True."
        )

    def load_parser(lang: str) -> Parser:
        parser = load_saved_parser(card.language(lang).parser, lang, folder, options.device)
        _limit_torch(options.threads)
        return parser

    model = NeuralModel(card, _detector(folder, card, options), load_parser)
    _limit_torch(options.threads)
    model.describer = Describer.load(card, folder)
    for lang in card.glossaries:
        path = table_path(folder / glossary.FOLDER, lang)
        model.glossaries[lang] = functools.cache(functools.partial(glossary.Glossary, path, lang, card.source))
    return model


def _detector(folder: Path, card: NetworkCard, options: LoadOptions) -> SentenceDetector:
    config = card.method == "encoder" and stays_on_cpu(options.device) and runnable_config(folder / ENCODER)
    if not (config and card.detector == "gcn") and not has_torch():
        raise PolyeventError(
            f"{folder}: needs torch, which is not installed. Install polyevent in place of polyevent-runtime. "
            "Without torch, only an encoder of BERT's architecture with the detector gcn can tag, on the CPU."
        )
    if not config:
        from polyevent.compute.devices import choose_device
        from polyevent.detectors.neural.torch_storage import load_detector

        return load_detector(folder, card, choose_device(options.device))
    encoder = OnnxEncoder(folder / ENCODER, config, folder / RANGES if card.int8 else None)
    threads = options.threads or default_threads()
    if card.detector == "gcn":
        weights = read_weights(folder, GraphClassifier.shapes(card, encoder.width))
        return OnnxDetector(card, encoder, weights, GraphClassifier(card, weights), threads)
    from polyevent.detectors.neural.torch_storage import load_without_encoder

    detector, weights = load_without_encoder(folder, card, encoder.width)
    return OnnxDetector(card, encoder, weights, detector.classify, threads)


def _limit_torch(threads: int | None) -> None:
    """If a detector or a parser has brought it in."""
    if threads is not None and (torch := sys.modules.get("torch")):
        torch.set_num_threads(threads)
