"""A folder of numbered versions of the models, with a link to the one that is in use."""

import re
import shutil
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from polyevent.detectors.model_hash import content_hash, model_name
from polyevent.io.files import atomic_output, read_json, write_json
from polyevent.io.locks import hold_lock
from polyevent.runner.output import log_line

CURRENT, RELEASE = "current", "release.json"


def _holds(version: Path, models: Mapping[str, Path], names: dict[str, str]) -> bool:
    """By its record, which is quick to read, and then by its files, which may have been damaged."""
    listed = (version / RELEASE).is_file() and read_json(version / RELEASE).get("models") == names
    return listed and all(content_hash(version / kind) == content_hash(source) for kind, source in models.items())


def add_version(
    folder: Path, models: Mapping[str, Path], about: dict[str, Any], check: Callable[[], None]
) -> tuple[Path, bool]:
    """Make these models current, and give their version and whether it is new.

    `check` is called when the models have been read, and may raise to leave all as it was.
    """
    with hold_lock(folder / ".lock", lambda: log_line(f"Waiting for another run that publishes to {folder} to end.")):
        versions = {int(path.name[1:]): path for path in folder.iterdir() if re.fullmatch(r"v[0-9]+", path.name)}
        names = {kind: model_name(source) for kind, source in models.items()}
        if same := next((path for path in versions.values() if _holds(path, models, names)), None):
            check()
        version = same or folder / f"v{max(versions, default=0) + 1:04}"
        if not same:
            with atomic_output(version) as scratch:
                for kind, source in models.items():
                    shutil.copytree(source, scratch / kind, copy_function=shutil.copyfile)
                now = datetime.now(UTC).isoformat(timespec="seconds")
                write_json({"published": now, "models": names, **about}, scratch / RELEASE)
                check()
        link = folder / f".{CURRENT}.next"
        link.unlink(missing_ok=True)
        link.symlink_to(version.name)
        link.replace(folder / CURRENT)
    return version, not same
