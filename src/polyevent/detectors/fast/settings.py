"""The `distil` section of `params.yaml`."""

from typing import Annotated

from pydantic import Field

from polyevent.detectors.neural.settings import DEFAULT_THRESHOLDS
from polyevent.params import Settings


class DistilSettings(Settings):
    epochs: Annotated[int, Field(ge=1)] = 6
    threshold: Annotated[float, Field(gt=0, lt=1)] = DEFAULT_THRESHOLDS["fast"]
    words: Annotated[int, Field(ge=0)] = 500_000  # of each language's unlabelled text, for the teacher to read
    listed_words: Annotated[int, Field(ge=0)] = 20_000  # of each target's vocabulary that its text lacks, likewise
