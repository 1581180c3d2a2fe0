"""What is kept of one training: a folder named by its fingerprint, which any experiment may use."""

import shutil
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.document import Document
from polyevent.experiments.fingerprints import fingerprint_code
from polyevent.io.files import read_json

HOME = Path(".polyevent/experiments")
STORE = HOME / "results"
GOLD, PREDICTED, ABOUT = "gold.parquet", "predicted.parquet", "about.json"
MAX_BYTES = 1 << 30


class Figure(NamedTuple):
    """An extra measure's value for one language."""

    language: str
    measure: str
    value: float | None  # None where it could not be measured, which the note explains
    words: int | None = None
    note: str | None = None


class Result:
    def __init__(self, fingerprint: str) -> None:
        self.folder = STORE.resolve() / fingerprint

    @cached_property
    def about(self) -> dict[str, Any]:
        """The model's `note`, and for each scored language its gold data's `note` and its `training` counts."""
        return dict(read_json(self.folder / ABOUT))

    def documents(self, name: str, lang: str) -> list[Document]:
        return [document for document in read_documents(self.folder / name) if document.lang == lang]

    def measure_path(self, measure: str) -> Path:
        return self.folder / f"{measure}-{fingerprint_code(f'{__package__}.{measure}')}.json"


def prune(keep: Collection[Path]) -> None:
    """Remove the results that were used longest ago, beyond `MAX_BYTES`."""
    total = 0
    for folder in sorted(STORE.resolve().glob("[!.]*"), key=lambda folder: -folder.stat().st_mtime):
        total += sum(path.stat().st_size for path in folder.glob("[!.]*"))
        if total > MAX_BYTES and folder not in keep:
            shutil.rmtree(folder)
