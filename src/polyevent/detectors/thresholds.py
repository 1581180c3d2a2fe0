"""Setting a saved model's thresholds from `params.yaml`. Training reads none of them, so a change retrains nothing."""

from pathlib import Path
from typing import Any

from polyevent.detectors.card import CARD, Card, DecodedCard, read_card
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.maxent.settings import MaxentSettings
from polyevent.detectors.neural.settings import THRESHOLD_KEYS, TrainSettings
from polyevent.io.files import read_json, write_json
from polyevent.params import Params


def set_thresholds(folder: Path, params: Params) -> None:
    """Replace the card of a model of any method. No other file changes."""
    method, content = read_card(folder, Card).method, read_json(folder / CARD)
    if params.uses("maxent"):
        content["threshold"] = params.section("maxent", MaxentSettings).threshold
    else:
        for lang, language in read_card(folder, DecodedCard).languages.items():
            content["languages"][lang]["threshold"] = (
                params.section("distil", DistilSettings).threshold
                if method == "fast"
                else params.section("train", TrainSettings).of(method).threshold_with(language.labelled_sentences)
            )
    write_json(content, folder / CARD)


def without_thresholds(section: dict[str, Any]) -> dict[str, Any]:
    """The part of `train`, `distil` or `maxent` that affects the weights."""
    return {
        key: without_thresholds(value) if isinstance(value, dict) else value
        for key, value in section.items()
        if key not in THRESHOLD_KEYS
    }
