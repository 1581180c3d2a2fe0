"""The first stage, which always runs: checks the workspace, and writes a fingerprint for each other stage.

`dvc.yaml` can name neither the installed code nor the files that `params.yaml` lists. So each stage depends on a small
file that holds their hashes.
"""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.io.files import write_json
from polyevent.io.fingerprints import fingerprint
from polyevent.params import PARAMS, Params, load_params
from polyevent.stages import modules_of
from polyevent.stages.harness import layout
from polyevent.stages.harness.code_files import PACKAGE, files_used_by
from polyevent.stages.harness.dvc_file import Entry, listed_paths, outputs_of, stage_entries
from polyevent.stages.harness.file_hashes import FileHashes, file_stamp, files_in
from polyevent.stages.harness.inputs import INPUTS
from polyevent.stages.harness.outputs import refuse_foreign_files, refuse_overlap
from polyevent.stages.harness.params_check import check_params


def run(params: Params) -> None:
    check_params(params)
    _write(modules_of(params.method), params)


@contextmanager
def watch_inputs(stage: str, params: Params) -> Iterator[None]:
    """Around a stage's run, so that DVC records the inputs that the stage really read.

    DVC hashes a stage's dependencies when it ends. So its fingerprint is written afresh, as the first stage may have
    been skipped or have run hours ago, and the stage fails if anything that it reads changes before it ends.
    """
    entry = stage_entries().get(stage, {})
    paths = [*INPUTS[stage](params).paths, *listed_paths(entry, "deps")]

    def stamps() -> dict[Path, list[int]]:
        # Without the change time, which moves when an experiment links to the same file in DVC's cache.
        files = (file for path in paths if path.parent != layout.FINGERPRINTS for file in files_in(path))
        return {file: file_stamp(file)[:2] for file in files}

    before, written = stamps(), _write([stage], params)[stage]
    yield
    after = stamps()
    changed = sorted(str(file) for file in before | after if before.get(file) != after.get(file))
    if not changed:
        now = _fingerprint(stage, load_params(), entry, FileHashes())
        subjects = {"params": str(PARAMS), "settings": str(PARAMS), "files": "an input", "code": "Polyevent's code"}
        changed = [subject for part, subject in subjects.items() if now[part] != written[part]]
    if changed:
        raise PolyeventError(f"{changed[0]} changed while stage {stage} ran, so its result is out of date. Run again.")


def _write(stages: Iterable[str], params: Params) -> dict[str, dict[str, Any]]:
    entries, hashes, written = stage_entries(), FileHashes(), {}
    outputs = outputs_of(entries)
    for stage in stages:
        for path in INPUTS[stage](params).paths:
            refuse_overlap(path, outputs)
            if not path.exists():
                raise PolyeventError(f"{path}: not found, though {PARAMS} names it. Put it there, or correct the path.")
        for folder in filter(Path.is_dir, outputs.get(stage, ())):
            refuse_foreign_files(folder)
        written[stage] = _fingerprint(stage, params, entries.get(stage, {}), hashes)
        write_json(written[stage], layout.fingerprint_path(stage))
    hashes.save()
    return written


def _fingerprint(stage: str, params: Params, entry: Entry, hashes: FileHashes) -> dict[str, Any]:
    """The same wherever the workspace, the package and the mirror lie."""
    inputs, values = INPUTS[stage](params), params.model_dump()
    code = files_used_by(modules_of(params.method)[stage], *inputs.modules)
    keys = [key for key in entry.get("params") or () if isinstance(key, str)]
    return {
        # DVC watches these itself, but reads them only after the stage has ended.
        "params": fingerprint([repr(functools.reduce(_inner, key.split("."), values)) for key in keys]),
        "settings": inputs.settings,
        "files": [f"{hashes.of(path)} {path.name}" for path in dict.fromkeys(inputs.paths)],
        "code": fingerprint({path.relative_to(PACKAGE).as_posix(): hashes.of(path) for path in code}),
    }


def _inner(values: Any, key: str) -> Any:
    return values.get(key) if isinstance(values, dict) else None
