"""The `package` stage: the trained model as a folder, with `params.yaml`'s thresholds, 8-bit weights and glossaries."""

import shutil
from pathlib import Path
from typing import Any

from polyevent.detectors.card import CARD
from polyevent.detectors.neural import glossary
from polyevent.detectors.neural.kept_languages import keep_languages
from polyevent.detectors.neural.model_files import ENCODER, RANGES
from polyevent.detectors.thresholds import set_thresholds
from polyevent.encoders.onnx_encoder import save_integers
from polyevent.io.files import read_json, write_json
from polyevent.languages import base_language
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.model_archive import extract_archive
from polyevent.stages.harness.outputs import output_folder
from polyevent.stages.harness.start_model import start_of
from polyevent.text import recognising


def run(params: Params, model: str = "accurate") -> None:
    with output_folder(layout.MODELS[model]) as folder:
        extract_archive(layout.TRAINED[model], folder)
        set_thresholds(folder, params)
        if (folder / RANGES).is_file():
            save_integers(folder / ENCODER, folder / RANGES)
        if layout.GLOSSARY_CARD.is_file() and (entries := read_json(layout.GLOSSARY_CARD)):
            _add_glossaries(folder, entries, params, with_tables=model == "accurate")
        if model == "accurate" and (start := start_of(params)):
            keep_languages(folder, start)


def _add_glossaries(folder: Path, entries: dict[str, Any], params: Params, with_tables: bool) -> None:
    """Only the accurate model reads through them. The fast one just recognises its targets by their words."""
    card, vocabularies = read_json(folder / CARD), entries["vocabularies"]
    if not with_tables:
        card["vocabularies"] = {lang: words for lang, words in vocabularies.items() if lang in params.targets}
    else:
        card |= entries | {"data": card["data"] + entries["data"]}
        if known := card["known_languages"]:
            labelled = (lang for lang, language in card["languages"].items() if language["labelled_sentences"])
            card["known_languages"] = sorted({*known, *map(base_language, labelled)})
        if (layout.GLOSSARIES / recognising.FILE).is_file():
            card["vocabularies"] = {}
        if entries["glossaries"]:
            shutil.copytree(layout.GLOSSARIES, folder / glossary.FOLDER, ignore=shutil.ignore_patterns("*.json", ".*"))
    write_json(card, folder / CARD)
