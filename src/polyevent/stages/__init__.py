"""A module per DVC stage. Its `run(params)` reads, calls the library, checks and writes, in the workspace's folder."""

from polyevent.methods import METHODS

FIRST = "fingerprint"


def modules_of(method: str) -> dict[str, str]:
    """The method's stages after the first, in order, each with its module."""
    entry = METHODS[method]
    return {stage: f"{__name__}.{entry.train_module if stage == 'train' else stage}" for stage in entry.stages}
