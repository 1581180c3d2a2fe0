"""A module per DVC stage. Its `run(params)` reads, calls the library, checks and writes, in the workspace's folder."""

STAGES = ("ingest", "parse", "embed", "align", "index", "translate", "train", "distil", "score", "report")
MAXENT_STAGES = ("ingest", "parse", "lexicon", "features", "train", "score", "report")


def modules_of(method: str) -> dict[str, str]:
    """The method's stages, in order, each with its module."""
    if method != "wei2017":
        return {stage: f"{__name__}.{stage}" for stage in STAGES}
    return {stage: f"{__name__}.{stage}" for stage in MAXENT_STAGES} | {"train": f"{__name__}.train_maxent"}
