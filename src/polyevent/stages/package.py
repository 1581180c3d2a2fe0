"""The `package` stage: the trained model as a folder, with the thresholds of `params.yaml` in its card."""

from polyevent.detectors.thresholds import set_thresholds
from polyevent.params import Params
from polyevent.stages import layout
from polyevent.stages.outputs import output_folder
from polyevent.stages.trained import unpack


def run(params: Params, model: str = "accurate") -> None:
    with output_folder(layout.MODELS[model]) as folder:
        unpack(layout.TRAINED[model], folder)
        set_thresholds(folder, params)
