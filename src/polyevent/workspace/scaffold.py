"""Creating a workspace, and refreshing it after an upgrade."""

import itertools
import json
import logging
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io.bundled import TEMPLATE
from polyevent.io.files import atomic_output, read_json, write_json
from polyevent.io.fingerprints import sha256_of
from polyevent.methods import ALL_STAGES, find_method
from polyevent.params import PARAMS, parse_yaml, read_params
from polyevent.runner.dvc_commands import ask_dvc
from polyevent.stages.harness.dvc_file import PIPELINE, listed_paths, stage_entries
from polyevent.stages.harness.outputs import WRITTEN, record_written
from polyevent.stages.harness.params_check import check_pipeline, is_outdated
from polyevent.workspace.recipes import params_text
from polyevent.workspace.running import OVERRIDDEN

log = logging.getLogger(__name__)

PATTERNS = (
    ".gitignore",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "dvc.yaml",
    "prefect.*",
    "flows/*.py",
    "tasks/*.py",
)
BUNDLED_DATA = ("data/sample", "data/news")  # copied into a workspace whose params name them
RECORD = Path(".polyevent/files.json")  # each file's hash as `init` wrote it, which shows whether the user edited it


def _template(method: object, named: str) -> dict[str, Path]:
    """Where each of a workspace's files is copied from, with the bundled data whose folder occurs in `named`."""
    data = [f"{folder}/*" for folder in BUNDLED_DATA if f"{folder}/" in named]
    paths = (path for pattern in (*PATTERNS, *data) for path in sorted(TEMPLATE.glob(pattern)))
    files = {path.relative_to(TEMPLATE).as_posix(): path for path in paths}
    if (entry := find_method(method)) and entry.pipeline_template:
        files[PIPELINE.name] = Path(__file__).with_name(entry.pipeline_template)
    return files


def _write(path: Path, content: bytes) -> None:
    with atomic_output(path) as scratch:
        scratch.write_bytes(content)


def create(folder: Path, recipe: str, settings: Sequence[str]) -> None:
    """The folder may hold the user's data already. Nothing in it is overwritten."""
    params = params_text((TEMPLATE / PARAMS).read_text(encoding="utf-8"), recipe, settings)
    originals = _template(parse_yaml(params, PARAMS)["method"], params)
    files = {name: path.read_bytes() for name, path in originals.items()}
    if taken := [name for name in (str(PARAMS), *files) if name != ".gitignore" and (folder / name).exists()]:
        raise PolyeventError(f"{folder / taken[0]}: exists already. Choose another folder, or use --upgrade.")
    write_json({name: sha256_of(path) for name, path in originals.items()}, folder / RECORD)
    if (folder / ".gitignore").exists():
        files[".gitignore"] = (folder / ".gitignore").read_bytes() + b"\n" + files[".gitignore"]
    for name, content in {**files, str(PARAMS): params.encode()}.items():
        _write(folder / name, content)
    _put_under_git(folder)


def _put_under_git(folder: Path) -> None:
    if not shutil.which("git"):
        (folder / ".dvc" / "config.local").write_text("[core]\n    no_scm = true\n", encoding="utf-8")
        log.warning("git is not installed, so `dvc exp run` and `dvc metrics diff` will not work here.")
    # Status 1 means inside a repository that does not ignore the folder.
    elif subprocess.run(["git", "check-ignore", "-q", "dvc.yaml"], cwd=folder, capture_output=True).returncode != 1:
        subprocess.run(["git", "-c", "init.defaultBranch=main", "init", "-q"], cwd=folder, check=True)


def upgrade(folder: Path) -> None:
    """Refresh each file that the user has not edited. `params.yaml` is always theirs."""
    if not (folder / RECORD).exists():
        raise PolyeventError(f"{folder}: not made by `polyevent init`, since it has no {RECORD}. Check the path.")
    record, method = read_json(folder / RECORD), read_params(folder / PARAMS).get("method")
    check_pipeline(method, folder / PIPELINE)
    for workspace in (folder, folder / OVERRIDDEN):
        _adopt_outputs(workspace)
    if is_outdated(pipeline := folder / PIPELINE) and sha256_of(pipeline) != record.get(PIPELINE.name):
        copy = next(path for number in itertools.count(1) if not (path := folder / f"{PIPELINE}.old{number}").exists())
        pipeline.rename(copy)
        log.warning("%s: this version cannot run it. Copy your edits from %s into the new one.", pipeline, copy)
    for name, original in _template(method, " ".join(record)).items():
        found, new = sha256_of(folder / name) if (folder / name).exists() else None, sha256_of(original)
        if found not in (None, record.get(name), new):
            log.warning("%s: kept, since you edited it. Compare it with %s.", folder / name, original)
            continue
        if found != new:
            _write(folder / name, original.read_bytes())
            log.info("%s: refreshed", folder / name)
        record[name] = new
    write_json(record, folder / RECORD)
    if (folder / ".polyevent/links").exists():  # left by 0.3.0
        for name in ("links", "experiments/scratch"):
            shutil.rmtree(folder / ".polyevent" / name, ignore_errors=True)


def _adopt_outputs(folder: Path) -> None:
    """Output folders from 0.3.0 lack a list of the files that their stages wrote. DVC knows those."""
    entries = stage_entries(folder / PIPELINE)
    outputs = [path for name in ALL_STAGES for path in listed_paths(entries.get(name, {}), "outs")]
    unlisted = [path for path in outputs if (folder / path).is_dir() and not (folder / path / WRITTEN).exists()]
    if not (unlisted and (folder / "dvc.lock").exists()):
        return
    listing = json.loads(ask_dvc("list", "--recursive", "--dvc-only", "--json", ".", folder=folder))
    tracked = [Path(entry["path"]) for entry in listing]
    for output in unlisted:
        record_written(folder / output, [folder / path for path in tracked if path.is_relative_to(output)])
