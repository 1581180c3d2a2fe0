"""Which files in a folder of Stanza models serve a language."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output, read_json
from polyevent.text.script import fallback_codes

PUBLISHED = "stanza"
PUBLISHED_VERSION = "1.15.0"
INDEX = "resources.json"  # Stanza's list of its published models
PACKAGES = ("default_fast", "default")  # in order of preference
PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse")
OPTIONAL = ("mwt", "lemma")
EMBEDDINGS = ("pretrain", "forward_charlm", "backward_charlm")


def saved_name(lang: str) -> str:
    return f"parser-{lang}"


@dataclass(frozen=True)
class ModelFiles:
    """One language's models."""

    root: Path
    paths: dict[str, Path]  # by the name of Stanza's option, such as `pos_model_path`
    index: Path | None = None
    version: str | None = None  # set for published models

    @property
    def lang(self) -> str:
        """The language that they were trained for: `pt` where they serve `pt-br`."""
        return self.paths["tokenize_model_path"].parents[1].name

    @property
    def files(self) -> list[Path]:
        return sorted({*self.paths.values(), *([self.index] if self.index else [])})

    def save(self, folder: Path, lang: str) -> str:
        if self.version:
            return f"{PUBLISHED}@{self.version}"
        with atomic_output(folder / saved_name(lang)) as scratch:
            for file in self.files:
                copy = scratch / file.relative_to(self.root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        return saved_name(lang)


def find_models(root: Path, lang: str) -> ModelFiles:
    """Read `root/LANG/PROCESSOR/NAME.pt`. Stanza's index chooses the names where it lists models that are there."""
    if not root.is_dir():
        raise PolyeventError(
            f"{root}: the parser for {lang} is not a folder. "
            "Set parser to stanza, given, none, or a folder that `polyevent train-parser` made."
        )
    if (root / INDEX).is_file():
        for paths in indexed_paths(root, lang).values():
            if all(path.is_file() for path in paths.values()):
                return ModelFiles(root, paths, root / INDEX)
    found = next((code for code in fallback_codes(lang) if (root / code).is_dir()), lang)
    return ModelFiles(root, _unindexed_paths(root, found))


def indexed_paths(root: Path, lang: str) -> dict[str, dict[str, Path]]:
    """The files of each package in the index that can parse `lang`, the preferred package first."""
    index = read_json(root / INDEX)
    try:
        lang = next((code for code in fallback_codes(lang) if code in index), lang)
        lang = index.get(lang, {}).get("alias", lang)
        listed = index.get(lang, {}).get("packages", {})
        return {
            package: _package_paths(root, lang, index[lang], listed[package])
            for package in PACKAGES
            if set(PROCESSORS) - set(OPTIONAL) <= set(listed.get(package, ()))
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise PolyeventError(f"{root / INDEX}: not Stanza's list of models ({error!r}). Download it again.") from error


def _package_paths(root: Path, lang: str, entry: dict[str, Any], names: dict[str, str]) -> dict[str, Path]:
    def path(kind: str, name: str) -> Path:
        parts = (lang, kind, f"{name}.pt")
        if any(part == ".." or Path(part).name != part for part in parts):
            raise ValueError(f"{'/'.join(parts)} is not a plain name")
        return root.joinpath(*parts)

    paths = {}
    for processor in PROCESSORS:
        if names.get(processor, "identity") != "identity":
            paths[f"{processor}_model_path"] = path(processor, names[processor])
            for needed in entry[processor][names[processor]].get("dependencies", ()):
                paths[f"{processor}_{needed['model']}_path"] = path(needed["model"], needed["package"])
    return paths


def _unindexed_paths(root: Path, lang: str) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for kind in (*PROCESSORS, *EMBEDDINGS):
        folder = root / lang / kind
        found = sorted(path for path in folder.glob("*.pt") if not path.name.startswith("."))
        if len(found) > 1:
            raise PolyeventError(f"{folder}: holds {', '.join(path.name for path in found)}. Keep one model there.")
        if found and kind in EMBEDDINGS:
            paths |= {f"{user}_{kind}_path": found[0] for user in PROCESSORS if f"{user}_model_path" in paths}
        elif found:
            paths[f"{kind}_model_path"] = found[0]
        elif kind not in (*OPTIONAL, *EMBEDDINGS):
            raise PolyeventError(
                f"{folder}: no model (*.pt) for {lang}. "
                f"Train one with `polyevent train-parser --lang {lang} -o {root} TREEBANK.conllu`."
            )
    return paths
