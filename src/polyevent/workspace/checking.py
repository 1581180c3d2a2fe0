"""Checking all of `params.yaml` before any stage spends time."""

from polyevent.corpora.settings import IngestSettings
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.settings import TrainSettings
from polyevent.lexicon.settings import AlignSettings, EmbedSettings, IndexSettings
from polyevent.params import Params, Settings
from polyevent.scoring.settings import ScoreSettings

SECTIONS: dict[str, type[Settings]] = {
    "ingest": IngestSettings,
    "embed": EmbedSettings,
    "align": AlignSettings,
    "index": IndexSettings,
    "train": TrainSettings,
    "distil": DistilSettings,
    "score": ScoreSettings,
}


def check_params(params: Params) -> None:
    for name, model in SECTIONS.items():
        params.section(name, model)
