"""The `package` stage: the trained model as a folder, with the thresholds of `params.yaml` and any glossaries."""

import shutil

from polyevent.detectors.card import CARD
from polyevent.detectors.neural import glossary
from polyevent.detectors.thresholds import set_thresholds
from polyevent.io.files import read_json, write_json
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.model_archive import extract_archive
from polyevent.stages.harness.outputs import output_folder


def run(params: Params, model: str = "accurate") -> None:
    with output_folder(layout.MODELS[model]) as folder:
        extract_archive(layout.TRAINED[model], folder)
        set_thresholds(folder, params)
        if model == "accurate" and params.targets and layout.GLOSSARIES.is_dir():
            shutil.copytree(layout.GLOSSARIES, folder / glossary.FOLDER)
            languages = sorted(path.stem for path in layout.GLOSSARIES.iterdir())
            write_json(read_json(folder / CARD) | {"glossaries": languages}, folder / CARD)
