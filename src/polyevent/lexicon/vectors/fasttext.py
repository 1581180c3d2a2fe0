"""fastText's published Wikipedia vectors. The files run to 6 GB, so only the words that are used are downloaded."""

import itertools
import logging
from pathlib import Path

import requests
from tqdm import tqdm

from polyevent.errors import download_error
from polyevent.io import downloads
from polyevent.io.files import atomic_output
from polyevent.lexicon.settings import fasttext_name

log = logging.getLogger(__name__)

HOST = "https://dl.fbaipublicfiles.com/fasttext/vectors-wiki"
LICENCE = "fastText's Wikipedia vectors (Bojanowski, Grave, Joulin and Mikolov, TACL 2017): CC BY-SA 3.0"


def published_vectors(lang: str, max_words: int) -> Path:
    log.info("Using %s.", LICENCE)
    if mirrored := downloads.mirror_path(fasttext_name(lang)):
        return mirrored
    name = Path(fasttext_name(lang)).name
    path = downloads.cache_folder() / "fasttext" / str(max_words) / name
    if not path.exists():
        try:
            _download_head(f"{HOST}/{name}", max_words, path)
        except (requests.RequestException, ValueError, EOFError) as error:
            raise download_error(
                f"{HOST}/{name}: the download failed ({error}). Try again, or get the file and use `from: file`.", error
            ) from error
    return path


def _download_head(url: str, max_words: int, path: Path) -> None:
    with (
        requests.get(url, stream=True, timeout=60) as response,
        atomic_output(path) as scratch,
        scratch.open("wb") as out,
    ):
        response.raise_for_status()
        lines = filter(None, response.iter_lines(1 << 16, delimiter=b"\n"))
        available, dimensions = map(int, next(lines, b"").split())
        wanted, written = min(available, max_words), 0
        out.write(b"%d %d\n" % (wanted, dimensions))
        for line in tqdm(itertools.islice(lines, wanted), total=wanted, desc=path.name, unit="word"):
            out.write(line + b"\n")
            written += len(line.split()) > dimensions
        if written < wanted:
            raise EOFError(f"it ended after {written:,} of {wanted:,} words")
