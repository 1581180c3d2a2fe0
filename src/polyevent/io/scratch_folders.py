"""The hidden folder in which an output is made, and clearing it up, after a killed process too.

It holds `lock`, which its writer keeps locked; `new/NAME`; and, between a folder's two renames, `old/NAME`.
The lock is a bare `flock`: `filelock` would create the lock files that it probes, and slow every command's start.
"""

import fcntl
import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SUFFIX = ".partial"  # .gitignore and .dvcignore name it too
NAME_CHARACTERS = 48  # of four bytes at most, so that the folder's name fits in 255


@contextmanager
def scratch_folder(path: Path) -> Iterator[tuple[Path, Path]]:
    """Where to make the new `path`, and where the old one may wait. Those left by dead writers are cleared first."""
    prefix = f".{path.name[:NAME_CHARACTERS]}."
    for other in path.parent.glob(f"{glob.escape(prefix)}*{SUFFIX}"):
        _clear_if_abandoned(other, path)
    folder = Path(tempfile.mkdtemp(prefix=prefix, suffix=SUFFIX, dir=path.parent))
    try:
        with (folder / "lock").open("wb") as lock:
            with suppress(OSError):  # where there are no locks, nothing is taken for abandoned
                fcntl.flock(lock, fcntl.LOCK_EX)
            (folder / "new").mkdir()
            try:
                yield folder / "new" / path.name, folder / "old" / path.name
            finally:
                _empty(folder, path)
    finally:
        if not (folder / "old").exists():
            shutil.rmtree(folder, ignore_errors=True)


def _clear_if_abandoned(folder: Path, path: Path) -> None:
    with suppress(OSError), (folder / "lock").open("r+b") as lock:
        # `new` is made after the lock is taken. The names in it tell apart outputs whose names start alike.
        if not folder.is_symlink() and all(entry.name == path.name for entry in (folder / "new").iterdir()):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _empty(folder, path)
            shutil.rmtree(folder)


def _empty(folder: Path, path: Path) -> None:
    """An old folder whose successor never arrived is put back. Any other is renamed first, so that a part never is."""
    new, old = folder / "new" / path.name, folder / "old" / path.name
    if old.exists() and new.exists() and not path.exists():
        old.rename(path)
    if old.parent.exists():
        old.parent.rename(folder / "discarded")
    for part in (folder / "discarded", folder / "new"):
        shutil.rmtree(part, ignore_errors=True)
