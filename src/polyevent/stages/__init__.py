"""A module per DVC stage. Its `run(params)` reads, calls the library, checks and writes, in the workspace's folder."""

FIRST = "fingerprint"
STAGES = (
    *("ingest", "parse", "embed", "align", "index", "translate"),
    *("train", "package", "distil", "package_fast", "score", "report"),
)
MAXENT_STAGES = ("ingest", "parse", "lexicon", "features", "train", "package", "score", "report")


def modules_of(method: str) -> dict[str, str]:
    """The method's stages after the first, in order, each with its module."""
    if method != "wei2017":
        return {stage: f"{__name__}.{stage}" for stage in STAGES}
    return {stage: f"{__name__}.{stage}" for stage in MAXENT_STAGES} | {"train": f"{__name__}.train_maxent"}
