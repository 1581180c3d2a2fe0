"""A run with other params. It takes place in a scratch workspace, so the user's files are never written."""

import contextlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError, error_prefix
from polyevent.params import PARAMS, Params, as_list, assign, parse_setting, read_params, validated
from polyevent.runner.dvc_commands import dag, ordered_stages
from polyevent.runner.scratch import LOCK_FILE, ScratchWorkspace, write_yaml
from polyevent.stages.harness.dvc_file import PIPELINE, read_pipeline
from polyevent.stages.harness.params_check import check_params, check_pipeline


def params_with_overrides(settings: Sequence[str] | str) -> dict[str, Any]:
    """What `params.yaml` holds, with each KEY=VALUE, checked."""
    content, texts = read_params(), as_list(settings)
    for text in texts:
        assign(content, *parse_setting(text))
    with error_prefix(f"with {', '.join(texts)}: " if texts else ""):
        check_pipeline(content.get("method"))
        check_params(validated(Params, content))
    return content


def _unshared() -> set[Path]:
    """The paths through which a run could write to the user's workspace, if they were links to it."""
    stages, paths = ordered_stages(), set[Path]()
    for name, stage in stages.items():
        for path in (stage.folder, *stage.outputs):
            if Path(path).parts[:1] == ("..",):
                raise PolyeventError(
                    f"{PIPELINE}: stage {name} writes to {path}, outside the workspace, so it cannot run with "
                    f"overrides. Edit {PARAMS} instead."
                )
        paths |= {*map(Path, stage.outputs), stage.folder / LOCK_FILE}
    if patterns := [str(path) for path in paths if "*" in str(path)]:
        paths |= {Path(path) for path in dag("--outs") if any(fnmatchcase(path, pattern) for pattern in patterns)}
    # The outputs of stages in other files are taken as they are.
    for file in (Path(name.partition(":")[0]) for name in dag() if name not in stages):
        paths |= {file, file.with_name(LOCK_FILE.name)}
    return {path for path in paths if "*" not in str(path)}


def prepare_workspace(content: dict[str, Any], link: Path) -> Path:
    """The workspace for these params, which `link` will lead to. It shares the user's cache."""
    unshared, needed = set[Path](), _unshared()
    while not needed <= unshared:
        unshared |= needed
        folder = ScratchWorkspace(link.parent, read_pipeline(), unshared, [content]).folder
        write_yaml(content, folder / PARAMS)
        if "${" in str(read_pipeline()):  # an output's name may depend on a param
            with contextlib.chdir(folder):
                needed = _unshared()
    link.unlink(missing_ok=True)
    link.symlink_to(folder.relative_to(link.parent.absolute()))
    return folder
