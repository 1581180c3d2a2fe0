"""A throwaway workspace beside the user's, which shares its DVC cache and sees its files."""

import configparser
import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from polyevent.params import PARAMS, load_params
from polyevent.runner.dvc_commands import DVC, ask_dvc, execute
from polyevent.stages import FIRST, fingerprint
from polyevent.stages.harness import layout
from polyevent.stages.harness.dvc_file import PIPELINE, Entry, listed_paths, stage_run_by

LOCK_FILE = Path("dvc.lock")
NOT_SHARED = {PARAMS, PIPELINE, LOCK_FILE, layout.REPORTS, layout.FINGERPRINTS, layout.CHECKPOINTS}
NOT_SHARED |= set(map(Path, (".git", ".dvc", ".polyevent/shards")))  # `parse` prunes the shards it sees
NOT_SHARED.add(Path(".polyevent/predictions"))  # an experiment's model is no round of the workspace's


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


def write_yaml(content: Any, path: Path) -> None:
    writer = YAML(typ="safe", pure=True)
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(content, path)


def _cacheable(entry: Entry) -> Entry:
    """Without `persist`, which turns off DVC's run cache. No file of the user's lies among these outputs."""
    if stage_run_by(entry) in (None, FIRST):
        return entry
    return entry | {"outs": list(map(str, listed_paths(entry, "outs")))}


class ScratchWorkspace:
    """Lies inside `home`, which keeps its outputs and checkpoints until it is removed."""

    def __init__(
        self, home: Path, pipeline: dict[str, Any], outputs: Iterable[Path], all_params: Sequence[dict[str, Any]]
    ) -> None:
        self._root, self._unshared = Path.cwd(), {*NOT_SHARED, *outputs, home}
        # As deep in `home` as the params' paths climb, so that `../corpus` can be linked too.
        paths = (os.path.normpath(text) for text in _strings([*all_params, pipeline]))
        outside = {found[0] for path in paths if (found := re.match(r"(\.\./)+[^/]+", path))}
        depth = max((name.count("../") for name in outside), default=0)
        self.folder = (self._root / home / str(depth)).joinpath(*["workspace"] * depth)
        self._share(Path())
        for name in outside:
            if not os.path.lexists(self.folder / name):
                (self.folder / name).symlink_to(self._root / name)
        stages = {name: _cacheable(entry) for name, entry in pipeline["stages"].items()}
        write_yaml(pipeline | {"stages": stages}, self.folder / PIPELINE)
        if LOCK_FILE.exists():  # so that what the user has made comes from the cache
            shutil.copyfile(LOCK_FILE, self.folder / LOCK_FILE)
        self._configure()

    def _share(self, folder: Path) -> None:
        """Link all that the user has in `folder`, apart from what the stages write."""
        here = self.folder / folder
        here.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.is_symlink, list(here.iterdir())):
            path.unlink()
        for path in folder.iterdir():
            if path in self._unshared or path.suffix == ".dvc":
                continue
            if any(unshared.is_relative_to(path) for unshared in self._unshared):
                self._share(path)
            else:
                shutil.rmtree(self.folder / path, ignore_errors=True)  # made here before the user had one
                (self.folder / path).unlink(missing_ok=True)
                (self.folder / path).symlink_to(self._root / path)

    def _configure(self) -> None:
        cache = ask_dvc("cache", "dir").strip()
        config = configparser.ConfigParser(interpolation=None)
        config["core"] = {"no_scm": "true", "analytics": "false", "check_update": "false"}
        config["core"]["site_cache_dir"] = f'"{self.folder / ".dvc" / "site"}"'
        # With links, a stage that has run before comes back without its files being copied.
        config["cache"] = {"dir": f'"{cache}"', "type": '"reflink,hardlink,copy"'}
        (self.folder / ".dvc").mkdir(exist_ok=True)
        with (self.folder / ".dvc" / "config").open("w", encoding="utf-8") as stream:
            config.write(stream)

    def use(self, content: dict[str, Any]) -> None:
        """Take these params. The first stage runs in this process, so that inputs can be hashed before DVC starts."""
        write_yaml(content, self.folder / PARAMS)
        with contextlib.chdir(self.folder):
            fingerprint.run(load_params())

    def reproduce(self, stages: Sequence[str]) -> None:
        """Bring these stages up to date, through the shared cache."""
        execute([*DVC, "repro", "--", *stages], "a stage", self.folder)

    def reproduce_uncached(self, stages: Sequence[str]) -> None:
        """Their outputs may come from the cache, but are not put there: a grid of models would fill the disk."""
        for stage in stages:
            execute([*DVC, "repro", "--no-commit", "--single-item", "--", stage], f"stage {stage}", self.folder)
