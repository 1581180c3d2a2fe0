"""The `package_fast` stage: as `package`, for the fast model."""

from polyevent.params import Params
from polyevent.stages import package


def run(params: Params) -> None:
    package.run(params, "fast")
