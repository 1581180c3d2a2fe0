"""The `link` stage: checks `params.yaml`, and shows DVC what each stage reads.

`dvc.yaml` can name neither the installed code nor the files that `params.yaml` lists. So each stage depends on a folder
of symbolic links to them, and DVC hashes what the links lead to.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from polyevent.corpora import downloads
from polyevent.corpora.settings import local_inputs
from polyevent.detectors.loading import STORAGE
from polyevent.detectors.maxent.features import CANGJIE, tables_of
from polyevent.detectors.maxent.settings import FeatureSettings, LexiconSettings, local_model
from polyevent.detectors.settings import EncoderSettings, TrainSettings
from polyevent.errors import PolyeventError
from polyevent.files import replacing, write_json
from polyevent.lexicon.resources import english
from polyevent.lexicon.resources.databases import UNIHAN, WORDNET
from polyevent.lexicon.settings import EmbedSettings, dictionary_files, vector_files
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.params import PARAMS, Params
from polyevent.parsing import parser_files
from polyevent.stages import layout, modules_of
from polyevent.stages.code import PACKAGE, files_used_by
from polyevent.workspace.checking import check_params

# DVC follows a link to a folder only where dvc.yaml names it, and only so does it see a file added there.
FOLDER_SLOTS = 12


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
    layout.EXPERIMENTS.mkdir(parents=True, exist_ok=True)  # the report depends on it, and DVC warns of an empty one
    (layout.EXPERIMENTS / "README.txt").write_text("`polyevent experiment` writes its tables here.\n")
    with replacing(layout.LINKS) as links:
        for stage, module in modules_of(params.method).items():
            for path in _code(stage, module, params):
                _link(links, Path(stage, "code", path.relative_to(PACKAGE)), path)
            own = [path for path in inputs.get(stage, ()) if stage != "ingest" or path not in folders]
            for number, path in enumerate(_files(own), 1):
                _link(links, Path(stage, "inputs", f"{number}-{path.name}"), path)
        for stage, settings in _optional_settings(params).items():
            write_json(settings, links / stage / "settings.json")
        (links / "folders").mkdir()
        for number, folder in enumerate(folders, 1):
            _link(links, Path("folders", str(number)), folder)
        for number in range(len(folders) + 1, FOLDER_SLOTS + 1):
            (links / "folders" / str(number)).write_text("unused\n")  # DVC warns of an empty file


def _optional_settings(params: Params) -> dict[str, object]:
    """DVC refuses a listed param that params.yaml lacks, so the sections that may be left out are watched as files."""
    if params.method == "wei2017":
        return {"features": params.translate}
    also = {"parser": params.parser, "dictionaries": params.align["dictionaries"]}
    return {
        "translate": params.translate | (also if params.translate.get("sentences") else {}),
        "distil": params.distil,
    }


def _inputs(params: Params) -> dict[str, list[Path]]:
    parsers = [path for lang in params.languages for path in parser_files(params.parser_for(lang), lang)]
    shared = {"ingest": local_inputs(params), "parse": parsers}
    translate = params.section("translate", TranslateSettings)
    if params.method == "wei2017":
        features = [*translate.local_inputs(), *local_model(params.section("features", FeatureSettings).entities)]
        return shared | {"lexicon": _lexicon_files(params), "features": features, "train": parsers}
    train = params.section("train", TrainSettings)
    method = train.of(params.method)
    encoder = Path(method.name).expanduser() if isinstance(method, EncoderSettings) else None
    return shared | {
        "embed": [*vector_files(params), *dictionary_files(params)],
        "align": dictionary_files(params, with_test=True),
        "index": dictionary_files(params),
        "report": dictionary_files(params),
        "translate": [*translate.local_inputs(), *parsers, *dictionary_files(params)] if translate.sentences else [],
        "train": [*parsers, *([encoder] if encoder and encoder.is_dir() else []), *filter(None, [train.detector_file])],
    }


def _lexicon_files(params: Params) -> list[Path]:
    settings = params.section("lexicon", LexiconSettings)
    lists = [own for lang in settings.languages for leg in settings.legs(params.source, lang) for own in leg.lists]
    paths = [downloads.mirrored(own.name) if own.published else own.path for own in lists]
    paths += [downloads.mirrored(english.NOMLEX)] if "nomlex" in settings.resources else []
    paths += [english.brown_file()] if "brown" in settings.resources else []
    paths += WORDNET.files() if "wordnet" in settings.resources else []
    paths += UNIHAN.files() if any(CANGJIE in tables_of(lang) for lang in settings.languages) else []
    return [*filter(None, dict.fromkeys(paths)), *local_model(settings.encoder)]


def _reads_corpora(stage: str, params: Params) -> bool:
    if stage == "embed":
        return any(source.text for source in params.section("embed", EmbedSettings).vectors.values())
    if stage in ("translate", "features"):
        return any(source.path for source in params.section("translate", TranslateSettings).sentences.values())
    return stage == "ingest"


def _code(stage: str, module: str, params: Params) -> set[Path]:
    files = files_used_by(module)
    if stage in ("distil", "score"):  # they open models, whose modules are imported by name
        for method in [params.method] if params.method == "wei2017" else [params.method, "fast"]:
            files |= files_used_by(STORAGE[method])
    if stage == "report":
        files.update(filter(Path.is_file, (PACKAGE / "report" / "templates").glob("*")))
    if _reads_corpora(stage, params):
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
