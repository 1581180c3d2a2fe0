"""The `link` stage: checks `params.yaml`, and shows DVC what each stage reads.

`dvc.yaml` can name neither the installed code nor the files that `params.yaml` lists. So each stage depends on a folder
of symbolic links to them, and DVC hashes what the links lead to.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from polyevent.corpora.settings import local_inputs
from polyevent.detectors.settings import EncoderSettings, TrainSettings
from polyevent.errors import PolyeventError
from polyevent.files import replacing, write_json
from polyevent.lexicon.settings import EmbedSettings, dictionary_files, vector_files
from polyevent.params import PARAMS, Params
from polyevent.parsing import parser_files
from polyevent.stages import STAGES, layout
from polyevent.stages.code import PACKAGE, files_used_by
from polyevent.workspace.checking import check_params

# DVC follows a link to a folder only where dvc.yaml names it, and only so does it see a file added there.
FOLDER_SLOTS = 12
# DVC refuses a listed param that params.yaml lacks, so the sections that may be left out are watched as files.
OPTIONAL_SECTIONS = ("translate", "distil")


def run(params: Params) -> None:
    check_params(params)
    inputs = _inputs(params)
    for path in (path for paths in inputs.values() for path in paths):
        if not path.exists():
            raise PolyeventError(f"{path}: not found, though {PARAMS} names it. Put it there, or correct the path.")
    folders = [path for path in inputs["ingest"] if path.is_dir()]
    if len(folders) > FOLDER_SLOTS:
        raise PolyeventError(
            f"{PARAMS}: ingest names {len(folders)} folders, and at most {FOLDER_SLOTS} can be watched. "
            "Name a folder that holds several of them, or pack some as archives."
        )
    layout.EXPERIMENTS.mkdir(parents=True, exist_ok=True)  # the report depends on it
    with replacing(layout.LINKS) as links:
        for stage in STAGES:
            for path in _code(stage, params):
                _link(links, Path(stage, "code", path.relative_to(PACKAGE)), path)
            own = [path for path in inputs.get(stage, ()) if stage != "ingest" or path not in folders]
            for number, path in enumerate(_files(own), 1):
                _link(links, Path(stage, "inputs", f"{number}-{path.name}"), path)
        for name in OPTIONAL_SECTIONS:
            write_json(getattr(params, name), links / name / "settings.json")
        (links / "folders").mkdir()
        for number, folder in enumerate(folders, 1):
            _link(links, Path("folders", str(number)), folder)
        for number in range(len(folders) + 1, FOLDER_SLOTS + 1):
            (links / "folders" / str(number)).write_text("unused\n")  # DVC warns of an empty file


def _inputs(params: Params) -> dict[str, list[Path]]:
    parsers = [path for lang in params.languages for path in parser_files(params.parser_for(lang), lang)]
    train = params.section("train", TrainSettings)
    method = train.of(params.method)
    encoder = Path(method.name).expanduser() if isinstance(method, EncoderSettings) else None
    return {
        "ingest": local_inputs(params),
        "parse": parsers,
        "embed": [*vector_files(params), *dictionary_files(params)],
        "align": dictionary_files(params, with_test=True),
        "index": dictionary_files(params),
        "train": [*parsers, *([encoder] if encoder and encoder.is_dir() else []), *filter(None, [train.detector_file])],
    }


def _code(stage: str, params: Params) -> set[Path]:
    files = files_used_by(f"polyevent.stages.{stage}")
    sources = params.section("embed", EmbedSettings).vectors.values()
    if stage == "ingest" or (stage == "embed" and any(source.text for source in sources)):
        # The format readers are imported by name, and the pins are data.
        for path in (PACKAGE / "corpora").glob("*.py"):
            files |= files_used_by(f"polyevent.corpora.{path.stem}")
    if PACKAGE / "corpora" / "downloads.py" in files:
        files.add(PACKAGE / "corpora" / "pins.tsv")
    return files


def _files(paths: Iterable[Path]) -> list[Path]:
    groups = (sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path] for path in paths)
    return [path for group in groups for path in group]


def _link(links: Path, name: Path, target: Path) -> None:
    """Relative inside the workspace, so that a copy of it watches its own files."""
    (links / name).parent.mkdir(parents=True, exist_ok=True)
    inside = not target.is_absolute() or target.is_relative_to(Path.cwd())
    (links / name).symlink_to(os.path.relpath(target, (layout.LINKS / name).parent) if inside else target)
