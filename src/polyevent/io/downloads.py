"""Public data, from its publisher or from the folder that POLYEVENT_MIRROR names.

A file's name is its path in a mirror, such as `minion/es/dev.json`. `pins.tsv` gives its place on GitHub and its hash.
"""

import csv
import gzip
import hashlib
import logging
import os
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from polyevent.errors import PolyeventError, download_error
from polyevent.io.files import atomic_output, open_text, wrap_read_errors

logger = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
PINS = Path(__file__).with_name("pins.tsv")
LICENCES = {
    "minion": "MINION (Pouran Ben Veyseh, Nguyen, Dernoncourt and Nguyen, NAACL 2022): no licence stated; "
    "the text is Wikipedia's",
    "bkee": "BKEE (Nguyen et al., LREC-COLING 2024): CC BY-NC 4.0, non-commercial use only",
    "fewfc": "FewFC (CCKS 2020 task 3): CC BY-SA 4.0",
    "geneva": "GENEVA (PlusLabNLP), from FrameNet's annotations: CC BY 3.0",
    "m2e2": "M2E2 (Li et al., ACL 2020): no licence stated",
    "wikievents": "WikiEvents (Li, Ji and Han, NAACL 2021): from an MIT repository",
    "bangla": "The Bangla event corpus of Beyond Clean Text: MIT code; no licence stated for the text",
    "nomlex": "NOMLEX-2001 (the Proteus Project, New York University): no licence stated",
    "muse": "The MUSE dictionaries (Facebook Research): CC BY-NC 4.0, non-commercial use only",
    "wiktionary": "Wiktionary's contributors, as extracted for WECHSEL: treat as CC BY-SA",
    "gatitos": "GATITOS (Jones, Caswell, Saxena and Firat; Google Research): CC BY 4.0",
    "ud": "The PUD treebanks, by Universal Dependencies' contributors: CC BY-SA",
    "vectors": "UBiLexAT's word vectors (THUNLP-MT): from an Apache-2.0 repository",
    "splits": "Published lists of document ids, such as OmniEvent's (MIT) of the ACE 2005 split of Li et al. 2013",
}


class Pin(NamedTuple):
    repository: str
    commit: str
    path: str
    sha256: str  # of the file as published, which a mirror may hold gzipped


@cache
def pins() -> dict[str, Pin]:
    with open_text(PINS) as stream:
        return {row.pop("name"): Pin(**row) for row in csv.DictReader(stream, delimiter="\t")}


def is_pinned(name: str) -> bool:
    return name in pins()


def is_available(name: str) -> bool:
    """Whether `name` is pinned, or is a further file of a public set that the mirror holds."""
    if is_pinned(name):
        return True
    path = mirror_path(name) if _data_set_of(name) in LICENCES else None
    return path is not None and path.is_file()


def public_file(path: str) -> str | None:
    """The public file that a path from `params.yaml` names or lies inside. None for a user's own."""
    parts = path.split("/")
    return next(filter(is_available, ("/".join(parts[:stop]) for stop in range(2, len(parts) + 1))), None)


def locate(path: str) -> Path:
    """Where to read a path from `params.yaml`, after fetching it if it is public."""
    name = public_file(path)
    return fetch(name) / path.removeprefix(name).lstrip("/") if name else Path(path).expanduser()


def licence(name: str) -> str:
    """The licence and credit of the set that `name` belongs to."""
    if _data_set_of(name) not in LICENCES:
        raise PolyeventError(f"{name}: not public data that Polyevent knows. Use a name under {', '.join(LICENCES)}.")
    return LICENCES[_data_set_of(name)]


def mirror_path(name: str) -> Path | None:
    """Where the mirror keeps `name`, whether or not it is there. None without a mirror."""
    folder = os.environ.get("POLYEVENT_MIRROR")
    if not folder:
        return None
    path, plain = (Path(folder).expanduser() / form for form in (name, _as_published(name)))
    return plain if plain.is_file() and not path.is_file() else path


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("POLYEVENT_CACHE") or user_cache_path("polyevent")).expanduser()


def fetch(name: str) -> Path:
    """A local copy of the public file `name`. Its suffix tells whether it is gzipped."""
    _announce_licence(licence(name))
    if path := _from_mirror(name):
        if is_pinned(name):
            _compare_with_pin(path, pins()[name].sha256, unzip=path.name != PurePosixPath(_as_published(name)).name)
        return path
    if not is_pinned(name):
        known = ", ".join(other.partition("/")[2] for other in pins() if _data_set_of(other) == _data_set_of(name))
        raise PolyeventError(f"{name}: no download is pinned. Give a file of your own, or choose from {known}.")
    pin = pins()[name]
    url = f"{HOST}/{pin.repository}/{pin.commit}/{quote(pin.path)}"
    return _download(url, pin.sha256, cache_folder() / _as_published(name), name)


def fetch_url(url: str, sha256: str | None = None, folder: str = "vectors") -> Path:
    """A local copy of a published file. A mirror keeps it in `folder`, under the URL's file name."""
    file = PurePosixPath(urlsplit(url).path).name
    name = f"{folder}/{file}"
    if path := _from_mirror(name):
        if sha256:
            _compare_with_pin(path, sha256, unzip=False)
        return path
    return _download(url, sha256, cache_folder() / "urls" / hashlib.sha256(url.encode()).hexdigest()[:16] / file, name)


def _data_set_of(name: str) -> str:
    return name.partition("/")[0]


def _as_published(name: str) -> str:
    pin = pins().get(name)
    return name.removesuffix(".gz") if pin and not pin.path.endswith(".gz") else name


@cache
def _announce_licence(text: str) -> None:
    logger.warning("Using %s.", text)


def _from_mirror(name: str) -> Path | None:
    path = mirror_path(name)
    if path and not path.is_file():
        raise PolyeventError(f"{path}: not in the mirror. Put the file there, or unset POLYEVENT_MIRROR to download.")
    return path


@cache
def _compare_with_pin(path: Path, sha256: str, unzip: bool) -> None:
    with wrap_read_errors(path), gzip.open(path) if unzip else path.open("rb") as stream:
        found = hashlib.file_digest(stream, "sha256").hexdigest()
    if found != sha256.lower():
        logger.warning("%s differs from the pinned file, and is used as it is: results may differ too.", path)


def _download(url: str, sha256: str | None, path: Path, name: str) -> Path:
    import pooch
    from tqdm import tqdm

    if path.is_file() and (sha256 is None or pooch.file_hash(str(path)) == sha256.lower()):
        return path
    pooch.get_logger().setLevel(logging.WARNING)
    logger.info("Downloading %s", url)
    remedy = f"Try again, or save it as {name} in a folder that POLYEVENT_MIRROR names."
    try:
        # With a bar of ours, since pooch leaves its own open on the line where the error goes.
        with atomic_output(path) as scratch, tqdm(total=1, desc=path.name, unit="B", unit_scale=True) as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16)
            pooch.retrieve(url, sha256, fname=scratch.name, path=scratch.parent, downloader=downloader)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise PolyeventError(f"{path.parent}: cannot be written. Set POLYEVENT_CACHE to another folder.") from error
    except OSError as error:  # the errors of `requests` among them
        raise download_error(f"{url}: the download failed ({error}). {remedy}", error) from error
    except ValueError as error:
        raise PolyeventError(f"{url}: the download does not have the sha256 {sha256}. {remedy}") from error
    return path
