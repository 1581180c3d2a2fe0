"""Stanza's published models, downloaded once."""

import logging
from dataclasses import replace
from pathlib import Path

from stanza.resources import common as resources

from polyevent.errors import PolyeventError, download_error
from polyevent.io.files import atomic_output, read_json
from polyevent.parsing.folders import INDEX, ModelFiles, find_models, indexed_paths
from polyevent.parsing.stanza_parser import silence_stanza

log = logging.getLogger(__name__)


def published_models(lang: str, version: str) -> ModelFiles:
    """Each version and language has a folder, written atomically. Once it exists, the network is not used."""
    root = Path(resources.DEFAULT_MODEL_DIR, f"polyevent-{version}-{lang}")
    if not root.is_dir():
        log.info(f"Downloading Stanza's {version} models for {lang} to {root}")
        silence_stanza()
        try:
            with atomic_output(root) as scratch:
                _download(lang, version, scratch)
        except PolyeventError:
            raise
        except Exception as error:  # two HTTP clients and a checksum, with no base class in common
            raise download_error(
                f"Stanza's {version} models for {lang} did not download ({error!s:.200}). Check the network, "
                "or set parser to a folder of models, which `polyevent train-parser` can make.",
                error,
            ) from error
    return replace(find_models(root, lang), version=version)


def _download(lang: str, version: str, root: Path) -> None:
    resources.download_resources_json(str(root), resources.DEFAULT_RESOURCES_URL, resources_version=version)
    paths = next(iter(indexed_paths(root, lang).values()), None)
    if paths is None:
        raise PolyeventError(
            f"Stanza {version} publishes no parser for {lang}. "
            f"Make one with `polyevent train-parser --lang {lang}`, or set parser to none."
        )
    files = sorted(set(paths.values()))
    resources.download_models(
        [(file.parent.name, file.stem) for file in files],
        read_json(root / INDEX),
        files[0].parents[1].name,  # Stanza's own name for the language
        model_dir=str(root),
        resources_version=version,
    )
