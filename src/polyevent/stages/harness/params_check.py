"""Checking all of `params.yaml` before any stage spends time."""

from pathlib import Path

from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.maxent.settings import FeatureSettings, LexiconSettings, MaxentSettings, check_agreement
from polyevent.detectors.neural.settings import TrainSettings
from polyevent.errors import PolyeventError
from polyevent.expansion.settings import ExpandSettings, check_hints
from polyevent.lexicon.settings import AlignSettings, EmbedSettings, IndexSettings
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.methods import ALL_STAGES, find_method
from polyevent.params import PARAMS, Params, Settings, lowered
from polyevent.scoring.settings import ScoreSettings
from polyevent.shards.settings import ClusterSettings
from polyevent.stages.harness.dvc_file import PIPELINE, stage_entries

SECTIONS: dict[str, type[Settings]] = {
    "ingest": IngestSettings,
    "expand": ExpandSettings,
    "embed": EmbedSettings,
    "align": AlignSettings,
    "index": IndexSettings,
    "translate": TranslateSettings,
    "train": TrainSettings,
    "distil": DistilSettings,
    "lexicon": LexiconSettings,
    "features": FeatureSettings,
    "maxent": MaxentSettings,
    "score": ScoreSettings,
    "cluster": ClusterSettings,
}


def check_params(params: Params) -> None:
    for name, model in SECTIONS.items():
        params.section(name, model)
    check_hints(params)
    if params.uses("features"):
        check_agreement(params)
        return
    for lang, source in params.section("translate", TranslateSettings).sentences.items():
        if lang not in params.targets:
            raise PolyeventError(f"{PARAMS}: translate.sentences names {lang}, which is not a target. Remove it.")
        if source.missing != "error":
            raise PolyeventError(f"{PARAMS}: translate.sentences.{lang}.missing is only for wei2017. Remove it.")


def check_pipeline(method: object, pipeline: Path = PIPELINE) -> None:
    """Methods differ in their stages, so a workspace can only change to a method that has the same ones."""
    if not (entry := find_method(method := lowered(method))):
        return
    if foreign := [stage for stage in stage_entries(pipeline) if stage in ALL_STAGES and stage not in entry.stages]:
        raise PolyeventError(
            f"{PARAMS}: method is {method}, but {pipeline} has the stages of another, such as {foreign[0]}. "
            f"Change it back, or make a new workspace with `polyevent init DIR --set method={method}`."
        )


def is_outdated(pipeline: Path = PIPELINE) -> bool:
    """Up to 0.3.0, the first stage was `link`, and DVC deleted the output folders."""
    return "link" in stage_entries(pipeline)
