"""A trained model before its thresholds are set. It is one file, which DVC's run cache can keep and safely replace."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output, wrap_read_errors


@contextmanager
def write_archive(archive: Path) -> Iterator[Path]:
    """Yield a folder to save the model in. The same files always give the same bytes."""
    with atomic_output(archive) as scratch, tempfile.TemporaryDirectory(dir=scratch.parent.parent) as name:
        yield (folder := Path(name))
        with zipfile.ZipFile(scratch, "w") as packed:
            for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                member = zipfile.ZipInfo(file.relative_to(folder).as_posix())
                with file.open("rb") as source, packed.open(member, "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)


def extract_archive(archive: Path, folder: Path) -> None:
    try:
        with wrap_read_errors(archive), zipfile.ZipFile(archive) as packed:
            packed.extractall(folder)
    except zipfile.BadZipFile as error:
        raise PolyeventError(f"{archive}: damaged ({error}). Run `dvc repro` to get it back.") from error
