"""The `package` stage: the trained model as a folder, with `params.yaml`'s thresholds, 8-bit weights and glossaries."""

import shutil
from pathlib import Path

from polyevent.detectors.card import CARD
from polyevent.detectors.neural import glossary
from polyevent.detectors.neural.kept_languages import keep_languages
from polyevent.detectors.neural.model_files import ENCODER, RANGES
from polyevent.detectors.thresholds import set_thresholds
from polyevent.encoders.onnx_encoder import save_integers
from polyevent.io.files import read_json, write_json
from polyevent.io.tables import read_table
from polyevent.languages import base_language
from polyevent.lexicon.paths import table_path
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.model_archive import extract_archive
from polyevent.stages.harness.outputs import output_folder
from polyevent.stages.harness.start_model import start_of
from polyevent.text.identifying import identifier


def run(params: Params, model: str = "accurate") -> None:
    with output_folder(layout.MODELS[model]) as folder:
        extract_archive(layout.TRAINED[model], folder)
        set_thresholds(folder, params)
        if (folder / RANGES).is_file():
            save_integers(folder / ENCODER, folder / RANGES)
        if params.targets and any(layout.GLOSSARIES.glob("*.parquet")):
            _add_glossaries(folder, with_tables=model == "accurate")
        if model == "accurate" and (start := start_of(params)):
            keep_languages(folder, start)


def _add_glossaries(folder: Path, with_tables: bool) -> None:
    """Either model recognises a language by its glossary's words. Only the accurate one reads through the table."""
    card, weights = read_json(folder / CARD), read_json(layout.GLOSSARY_WEIGHTS)
    paths = {lang: table_path(layout.GLOSSARIES, lang) for lang in weights}
    card["vocabularies"] = {
        lang: sorted(set(" ".join(read_table(path, glossary.GLOSSARY)["entry"].to_pylist()).split()))
        for lang, path in paths.items()
        if base_language(lang) not in identifier().languages
    }
    if with_tables:
        shutil.copytree(layout.GLOSSARIES, folder / glossary.FOLDER, ignore=shutil.ignore_patterns("*.json"))
        card["glossaries"] = weights
    write_json(card, folder / CARD)
