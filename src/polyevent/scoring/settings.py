"""The `score` section of `params.yaml`."""

from typing import Annotated, Literal

from polyevent.params import AnyCase, Settings


class ScoreSettings(Settings):
    split: Annotated[Literal["dev", "test"], AnyCase] = "dev"
