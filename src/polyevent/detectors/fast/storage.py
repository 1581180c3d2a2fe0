"""The fast model as a folder: its card, and one file of weights."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from polyevent.detectors.card import CARD, FastCard, read_card
from polyevent.detectors.fast.model import FastModel
from polyevent.detectors.loading import LoadOptions
from polyevent.errors import PolyeventError
from polyevent.io.files import write_json

WEIGHTS = "student.safetensors"
INTEGERS = {"table": np.int8, "gate": np.int8, "subword_table": np.int8, "subword_hashes": np.uint64}


def save_model(model: FastModel, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(save(model.weights))
    write_json(model.card.model_dump(), folder / CARD)


def load_model(folder: Path, options: LoadOptions) -> FastModel:
    card = read_card(folder, FastCard)
    if options.device not in (None, "cpu"):
        raise PolyeventError(f"device is {options.device!r}, but the fast model runs on the CPU. Leave device out.")
    try:
        weights = load_file(folder / WEIGHTS)
        has_types = all(array.dtype == INTEGERS.get(name, array.dtype) for name, array in weights.items())
        if {name: array.shape for name, array in weights.items()} != card.shapes or not has_types:
            raise ValueError("its layers are not the card's")
    except (SafetensorError, ValueError, TypeError, OSError) as error:
        raise PolyeventError(f"{folder / WEIGHTS}: cannot be loaded ({error}). Copy the whole model again.") from error
    return FastModel(card, weights, options.threads)
