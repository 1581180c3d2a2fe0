"""The `distil` section of `params.yaml`."""

from typing import Annotated

from pydantic import Field

from polyevent.params import Settings


class DistilSettings(Settings):
    epochs: Annotated[int, Field(ge=1)] = 6
