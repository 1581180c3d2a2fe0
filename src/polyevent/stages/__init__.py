"""A module per DVC stage. Its `run(params)` reads, calls the library, checks and writes, in the workspace's folder."""

STAGES = ("ingest", "parse", "embed", "align", "index", "translate", "train", "distil", "score", "report")
