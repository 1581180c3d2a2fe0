"""The `package` stage: the trained model as a folder, with the thresholds of `params.yaml` in its card."""

from polyevent.detectors.thresholds import set_thresholds
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.model_archive import extract_archive
from polyevent.stages.harness.outputs import output_folder


def run(params: Params, model: str = "accurate") -> None:
    with output_folder(layout.MODELS[model]) as folder:
        extract_archive(layout.TRAINED[model], folder)
        set_thresholds(folder, params)
