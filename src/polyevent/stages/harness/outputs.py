"""Replacing a stage's output folder without losing a file that the user put there.

DVC deletes an output before its stage starts, unless `dvc.yaml` marks it `persist`. So every output folder is marked,
and holds a list of the files that its stage wrote.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output, read_json, write_json
from polyevent.io.scratch_folders import SUFFIX

WRITTEN = ".written"
LITTER = (WRITTEN, ".DS_Store", "__pycache__")


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` if the block succeeds."""
    refuse_foreign_files(path)
    with atomic_output(path) as folder:
        folder.mkdir()
        yield folder
        record_written(folder, _contents(folder))
        refuse_foreign_files(path)


def record_written(folder: Path, files: Iterable[Path]) -> None:
    write_json(sorted(file.relative_to(folder).as_posix() for file in files), folder / WRITTEN)


def refuse_foreign_files(folder: Path) -> None:
    if folder.is_file():
        raise PolyeventError(f"{folder}: is a file, where a stage writes a folder. Move it elsewhere.")
    recorded = (folder / WRITTEN).exists()
    written = {folder / name for name in read_json(folder / WRITTEN)} if recorded else set()
    if foreign := sorted(set(_contents(folder)) - written):
        more = f" (and {len(foreign) - 1:,} more)" if foreign[1:] else ""
        earlier = "" if recorded else " If `dvc repro` made it with an earlier version, run `polyevent init --upgrade`."
        raise PolyeventError(
            f"{foreign[0]}{more}: no stage wrote this, and it would be lost when a stage replaces {folder}. "
            f"Move it out of that folder, such as to data/raw.{earlier}"
        )


def refuse_overlap(path: Path, outputs: dict[str, list[Path]]) -> None:
    """An input may neither lie among the stages' outputs nor hold any."""
    real = path.resolve()
    for stage, output in ((stage, output) for stage, paths in outputs.items() for output in paths):
        if real.is_relative_to(output.resolve()) or output.resolve().is_relative_to(real):
            raise PolyeventError(
                f"{path}: params.yaml names it as an input, but stage {stage} replaces {output}. "
                "Keep your files in another folder, such as data/raw, and correct the path."
            )


def _contents(folder: Path) -> Iterator[Path]:
    """Files and links."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in LITTER and not _is_scratch(name)]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in (*files, *links) if name not in LITTER)


def _is_scratch(name: str) -> bool:
    return name.startswith(".") and name.endswith(SUFFIX)
