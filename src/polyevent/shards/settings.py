"""The optional `cluster` section of `params.yaml`."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from polyevent.errors import PolyeventError
from polyevent.params import PARAMS, Settings, read_params, validated


def _address(address: str) -> str:
    if not re.fullmatch(r"([a-z]+://)?[^\s/@]+:\d{1,5}", address := address.strip()):
        raise ValueError("write a Dask scheduler's address, such as tcp://10.0.0.1:8786")
    return address


class ClusterSettings(Settings):
    scheduler: Annotated[str, AfterValidator(_address)] | None = None
    wait_seconds: Annotated[float, Field(gt=0)] = 60  # for the scheduler, and while it has no workers


def cluster_settings(scheduler: str | None = None) -> ClusterSettings:
    """Those of the workspace in the current folder, if it is one. `scheduler` takes the place of its own."""
    settings = validated(ClusterSettings, read_params().get("cluster", {}) if PARAMS.exists() else {}, "cluster")
    try:
        return settings.model_copy(update={"scheduler": _address(scheduler)}) if scheduler else settings
    except ValueError as error:
        raise PolyeventError(f"the scheduler is {scheduler!r}: {error}.") from error
