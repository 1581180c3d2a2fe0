"""The names of each language's files, in stage outputs and in a model."""

from pathlib import Path


def table_path(folder: Path, lang: str) -> Path:
    return folder / f"{lang}.parquet"


def ngrams_path(folder: Path, lang: str) -> Path:
    return folder / f"{lang}.ngrams.safetensors"


def map_path(folder: Path, lang: str) -> Path:
    return folder / f"{lang}.map.parquet"


def crowding_path(folder: Path, lang: str) -> Path:
    return folder / f"{lang}.crowding.parquet"
