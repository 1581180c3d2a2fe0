"""Opening a model folder of any kind. Only its method's libraries are imported."""

import importlib
import os
import tempfile
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from polyevent.compute.gc_tuning import collecting_seldom
from polyevent.detectors.card import CARD, Card, read_card
from polyevent.detectors.model_hash import NOT_FOR_TAGGING, content_hash, model_name
from polyevent.detectors.tag_arguments import checked_threshold
from polyevent.detectors.tagger import Tagger
from polyevent.errors import PolyeventError
from polyevent.io.remote import download_folder, is_url, redact_url
from polyevent.methods import METHODS
from polyevent.text import recognising

# By the card's method: the module that has `load_model(folder, options)`.
STORAGE = {name: f"polyevent.detectors.{method.detector}.storage" for name, method in METHODS.items()}
STORAGE["fast"] = "polyevent.detectors.fast.storage"


class LoadOptions(NamedTuple):
    device: str | None = None
    threads: int | None = None
    trust_code: bool = False
    threshold: float | None = None


@contextmanager
def local_folder(location: str | os.PathLike[str]) -> Iterator[Path]:
    """The model's folder, or for a URL a copy that lasts as long as the block."""
    if not is_url(location):
        yield Path(location)
        return
    with tempfile.TemporaryDirectory(prefix="polyevent-") as scratch:
        folder = download_folder(str(location), Path(scratch), NOT_FOR_TAGGING)
        if not (folder / CARD).is_file():
            raise PolyeventError(f"{redact_url(location)}: not a model, since it has no {CARD}. Name a model's folder.")
        yield folder


def open_model(location: str | os.PathLike[str], options: LoadOptions, content: str | None = None) -> Tagger:
    """With `content`, the folder must have that `content_hash`."""
    with ExitStack() as stack:
        model = _load_folder(stack.enter_context(local_folder(location)), options, content)
        weakref.finalize(model, stack.pop_all().close)  # its parsers are read when they are first needed
    return model


def _load_folder(folder: Path, options: LoadOptions, content: str | None) -> Tagger:
    method = read_card(folder, Card).method
    if method not in STORAGE:
        raise PolyeventError(f"{folder / CARD}: method {method!r:.60} is not known here. Upgrade polyevent.")
    if options.threads is not None and options.threads < 1:
        raise PolyeventError(f"threads is {options.threads}. Give 1 or more.")
    folder, threshold = folder.resolve(), checked_threshold(options.threshold)
    with collecting_seldom(), ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(content_hash, folder)  # while the libraries are imported
        model: Tagger = importlib.import_module(STORAGE[method]).load_model(folder, options)
    model.name, model.threshold = model_name(folder, hashing.result()), threshold
    if (profiles := folder / "glossaries" / recognising.FILE).is_file():
        model.recogniser = recognising.Recogniser(profiles, model.card.targets)
    if content and hashing.result() != content:
        raise PolyeventError(f"{folder}: holds another model, {model.name}.")
    return model
