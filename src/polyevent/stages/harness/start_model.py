"""The model that `train.start_from` names: where it lies, and what a run keeps of it."""

import shutil
from pathlib import Path

from polyevent.corpora.ingest.settings import Inherited
from polyevent.corpora.listing import list_sources
from polyevent.corpora.schemas import Spellings
from polyevent.detectors.card import CARD, Card, NetworkCard, read_card
from polyevent.detectors.model_hash import NOT_FOR_TAGGING
from polyevent.detectors.neural.settings import DETECTORS, Start, TrainSettings
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output
from polyevent.io.fingerprints import fingerprint
from polyevent.io.remote import download_folder, is_url, redact_url, url_file_name
from polyevent.params import PARAMS, Params
from polyevent.stages.harness import layout

DOWNLOADED = Path(".polyevent/start")


def start_of(params: Params) -> Start | None:
    settings = params.section("train", TrainSettings)
    if not (location := settings.start_from):
        return None
    place = f"{PARAMS}: train.start_from is {redact_url(location)}"
    if params.method != "encoder":
        raise PolyeventError(f"{place}, but method is {params.method}. Write `method: encoder`, or remove it.")
    folder = _downloaded(location) if is_url(location) else Path(location).expanduser()
    if any(folder.resolve().is_relative_to(output.resolve()) for output in layout.MODELS.values()):
        raise PolyeventError(
            f"{place}, which this run would replace. Name a copy: `cp -r {layout.ACCURATE} models/start`."
        )
    if not (folder / CARD).is_file():
        raise PolyeventError(f"{place}, which has no {CARD}. Name another workspace's {layout.ACCURATE}.")
    if (method := read_card(folder, Card).method) != "encoder":
        other = f"the {layout.ACCURATE} that taught it" if method == "fast" else "one trained with `method: encoder`"
        raise PolyeventError(f"{place}, a {method} model, which has no encoder to go on training. Name {other}.")
    card = read_card(folder, NetworkCard)
    if card.detector not in DETECTORS:
        raise PolyeventError(f"{place}, whose detector is code of its own. Name a model with a built-in detector.")
    spellings, wanted = Spellings(card.types), card.types if settings.keep_types is None else settings.keep_types
    if unknown := [name for name in wanted if not spellings.find(name)]:
        raise PolyeventError(
            f"{PARAMS}: train.keep_types has {unknown[0]!r}, which is not one type of {redact_url(location)}. "
            f"Choose from: {', '.join(card.types)}."
        )
    chosen = set(map(spellings.find, wanted))
    return Start(folder, card, [name for name in card.types if name in chosen])


def inherited(params: Params) -> Inherited:
    start = start_of(params)
    return Inherited(tuple(start.types), tuple(start.card.role_names)) if start else Inherited()


def train_settings(params: Params) -> TrainSettings:
    """With the start model's encoder and layers, if there is one."""
    settings, start = params.section("train", TrainSettings), start_of(params)
    return start.applied_to(settings) if start else settings


def _downloaded(url: str) -> Path:
    """A copy in the workspace, which is fetched again when the listing or the card changes."""
    files, _ = list_sources(url)
    listing = [(str(file.path), file.size, file.stamp, str(file.path) == CARD and file.text()) for file in files]
    folder = DOWNLOADED / fingerprint(listing)
    if not folder.is_dir():
        with atomic_output(folder) as scratch:
            download_folder(url, scratch, NOT_FOR_TAGGING)
        for stale in set(DOWNLOADED.glob("[!.]*")) - {folder}:
            shutil.rmtree(stale)
    return folder / url_file_name(url)
