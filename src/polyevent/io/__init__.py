"""Files, locks, remote locations, Parquet tables, fingerprints and pinned downloads."""
