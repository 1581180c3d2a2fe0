"""A run with other params. It takes place in a workspace of its own, so the user's files are never written."""

import contextlib
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.files import open_text
from polyevent.params import PARAMS, Params, parse_yaml, read_params, validated
from polyevent.workspace.checking import check_params, check_pipeline
from polyevent.workspace.dvc_client import GRAPH, Dvc, Stage
from polyevent.workspace.graph import Graph
from polyevent.workspace.recipes import assign, parse_setting
from polyevent.workspace.running import listed
from polyevent.workspace.scratch import Scratch, write_yaml

LOCK_FILE = "dvc.lock"


def overridden(settings: Sequence[str] | str) -> dict[str, Any]:
    """What `params.yaml` holds, with each KEY=VALUE, checked."""
    content, texts = read_params(), listed(settings)
    for text in texts:
        assign(content, parse_setting(text)[0], parse_yaml(text.partition("=")[2], "--set"))
    try:
        check_pipeline(content.get("method"))
        check_params(validated(Params, content))
    except PolyeventError as error:
        raise PolyeventError(f"with {', '.join(texts)}: {error}" if texts else str(error)) from error
    return content


class _Whole(Graph):
    """All of `dvc.yaml`, as DVC has resolved it."""

    def __init__(self, own: set[Path]) -> None:
        with open_text(Path(GRAPH)) as stream:
            self.content = parse_yaml(stream.read(), GRAPH)
        self.stages, self._own = self.content["stages"], own

    def outputs(self, names: Iterable[str]) -> list[Path]:
        return list(self._own)


def _unshared(stages: Iterable[Stage]) -> set[Path]:
    """The paths through which a run could write to the user's workspace, if they were links to it."""
    paths = set()
    for stage in stages:
        if stage.file != GRAPH:  # its outputs are taken as they are
            paths |= {Path(stage.file), Path(stage.file).with_name(LOCK_FILE)}
            continue
        for path in (stage.folder, *stage.outputs):
            if Path(path).parts[:1] == ("..",):
                raise PolyeventError(
                    f"{GRAPH}: stage {stage.name} writes to {path}, outside the workspace, so it cannot run with "
                    f"overrides. Edit {PARAMS} instead."
                )
        paths |= {*map(Path, stage.outputs), Path(stage.folder, LOCK_FILE)}
    return paths


def lay(content: dict[str, Any], dvc: Dvc, link: Path) -> Path:
    """The workspace for these params, which `link` will lead to. It shares the user's cache."""
    own, needed = set[Path](), _unshared(dvc.plan())
    while not needed <= own:  # an output's name may depend on a param
        own |= needed
        folder = Scratch(link.parent, _Whole(own), [content]).folder
        write_yaml(content, folder / PARAMS)
        if Path(LOCK_FILE).exists():
            shutil.copyfile(LOCK_FILE, folder / LOCK_FILE)
        with contextlib.chdir(folder):
            needed = _unshared(dvc.plan())
    link.unlink(missing_ok=True)
    link.symlink_to(folder.relative_to(link.parent.absolute()))
    return folder
