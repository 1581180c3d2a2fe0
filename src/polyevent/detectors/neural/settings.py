"""The `train` section of `params.yaml`."""

import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from polyevent.detectors.card import NetworkCard
from polyevent.lexicon.encoder_languages import SMALL_ENCODER
from polyevent.params import AnyCase, Listed, Settings

Share = Annotated[float, Field(ge=0, le=1)]
AMPLE_SENTENCES = 1000  # labelled, with triggers
# Training and distillation always use these, so that the thresholds in params never affect weights.
DEFAULT_THRESHOLDS = {"liu2019": 0.25, "encoder": 0.4, "fast": 0.35}
THRESHOLD_KEYS = {"threshold", "ample_threshold"}
DETECTORS = ("gcn", "mlp", "cnn", "cnn-rnn", "self-attention", "gcn-self-attention", "features")


class MethodSettings(Settings):
    """What both methods have. The defaults here are `liu2019`'s."""

    epochs: Annotated[int, Field(ge=1)] = 8
    target_epochs: Annotated[int, Field(ge=0)] = 0  # the last ones, in which a target with ample labels uses only those
    min_updates: Annotated[int, Field(ge=0)] = 600  # a small corpus is gone over several times an epoch to reach this
    learning_rate: Annotated[float, Field(gt=0)] = 2e-3
    batch_words: Annotated[int, Field(ge=1)] = 1024
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.4
    graph_layers: Annotated[int, Field(ge=0, le=8)] = 2
    translated_share: tuple[Share, Share] = (0.5, 1.0)  # of a sentence's words, drawn anew each time
    negatives: Annotated[float, Field(gt=0, le=1)] = 0.4  # the share of sentences without triggers in each epoch
    lowercase_share: Share = 0.0  # of the sentences, which are read in lower case, as text in capitals is in tagging
    threshold: Annotated[float, Field(gt=0, lt=1)] = DEFAULT_THRESHOLDS["liu2019"]  # on the probability of any event
    ample_threshold: Annotated[float, Field(gt=0, lt=1)] | None = None  # for a target with ample labels of its own

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.translated_share[0] > self.translated_share[1]:
            raise ValueError("write translated_share as [lowest, highest]")
        return self

    def threshold_with(self, sentences: int) -> float:
        """For a target with this many labelled sentences that have triggers. Its own labels make a detector surer."""
        if not (sentences and self.ample_threshold):
            return self.threshold
        share = min(sentences / AMPLE_SENTENCES, 1) ** 0.5
        return round(self.threshold + share * (self.ample_threshold - self.threshold), 3)


class StaticSettings(MethodSettings):
    hidden: Annotated[int, Field(ge=1, le=4096)] = 256


class EncoderSettings(MethodSettings):
    name: str = SMALL_ENCODER
    shortcuts: bool = True  # in tagging: early exits, and 8-bit arithmetic
    layer_share: Annotated[float, Field(gt=0, le=1)] = 1.0  # of its layers that are kept, from the bottom
    frozen_share: Annotated[float, Field(ge=0, lt=1)] = 0.34  # of those, likewise
    epochs: Annotated[int, Field(ge=1)] = 4
    target_epochs: Annotated[int, Field(ge=0)] = 1
    min_updates: Annotated[int, Field(ge=0)] = 300
    learning_rate: Annotated[float, Field(gt=0)] = 5e-5
    batch_words: Annotated[int, Field(ge=1)] = 512
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    graph_layers: Annotated[int, Field(ge=0, le=8)] = 1
    translated_share: tuple[Share, Share] = (0.2, 0.9)
    negatives: Annotated[float, Field(gt=0, le=1)] = 0.3
    threshold: Annotated[float, Field(gt=0, lt=1)] = DEFAULT_THRESHOLDS["encoder"]


class TrainSettings(Settings):
    translated_weight: Annotated[float, Field(ge=0, alias="lambda")] = 0.7
    selector: Annotated[Literal["context", "printed", "prior"], AnyCase] = "context"
    detector: str = "gcn"
    arguments: bool = True  # whether to learn them, where the labels have them
    attributes: bool = True
    start_from: str | None = None  # a trained encoder model's folder or URL
    keep_types: Annotated[list[str], Listed] | None = None  # of that model's. None keeps all
    liu2019: StaticSettings = StaticSettings()
    encoder: EncoderSettings = EncoderSettings()

    @field_validator("detector")
    @classmethod
    def _known(cls, name: str) -> str:
        if re.fullmatch(r"\w+(\.\w+)*:\w+", name.strip()):
            return name.strip()
        if (name := name.strip().lower().replace("+", "-").replace("_", "-")) not in DETECTORS:
            raise ValueError(f"choose from {', '.join(DETECTORS)}, or name a class of yours as module:Class")
        return name

    @model_validator(mode="after")
    def _has_start(self) -> Self:
        if self.keep_types is not None and not self.start_from:
            raise ValueError("keep_types chooses among the types of a model: name that in start_from, or remove it")
        return self

    @property
    def detector_file(self) -> Path | None:
        """The workspace's file that holds the detector, if it is the user's own."""
        module, colon, _ = self.detector.partition(":")
        return Path(f"{module.replace('.', '/')}.py") if colon else None

    def of(self, method: str) -> StaticSettings | EncoderSettings:
        return self.encoder if method == "encoder" else self.liu2019


class Start(NamedTuple):
    """The model that training starts from."""

    folder: Path
    card: NetworkCard
    types: list[str]  # those that are kept

    def applied_to(self, settings: TrainSettings) -> TrainSettings:
        """Its network's shape wins over the settings."""
        shape = {"name": str(self.folder / "encoder"), "layer_share": 1.0, "graph_layers": self.card.graph_layers}
        encoder = settings.encoder.model_copy(update=shape)
        return settings.model_copy(update={"detector": self.card.detector, "encoder": encoder})
