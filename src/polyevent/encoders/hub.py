"""A Hugging Face model's files. The network is asked only for a model that is not complete on this machine yet."""

import functools
from contextlib import suppress
from pathlib import Path

import huggingface_hub

from polyevent.errors import PolyeventError, download_error

VOCABULARY_FILES = ("tokenizer.json", "*.model", "vocab.*")  # given none, Transformers makes up an empty tokenizer
SMALL_FILES = (
    "config.json",
    "generation_config.json",
    "token*.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    "*.spm",
    *VOCABULARY_FILES,
)
WEIGHT_FILES = ("model*.safetensors*", "pytorch_model*.bin*")  # the first that it has


def model_folder(name: str) -> Path:
    """`name` is a folder, or a model's name on the hub. `NAME@REVISION` pins a commit, tag or branch."""
    if (local := Path(name).expanduser()).is_dir():
        if _has(local, "config.json") and not _has(local, *VOCABULARY_FILES):
            raise PolyeventError(f"{name}: has no tokenizer.json or other vocabulary. Copy the whole model again.")
        return local
    for weights in WEIGHT_FILES:
        with suppress(OSError, ValueError):  # the hub's cache knows which weight files a cut download left out
            if folder := _snapshot(name, weights, cached=True):
                return folder
    remedy = "Check the name, any @revision and the network, or download it and name its folder."
    for weights in WEIGHT_FILES:
        try:
            if folder := _snapshot(name, weights, cached=False):
                return folder
        except Exception as error:  # the hub and its HTTP client have no base class in common
            reason = str(error).strip().partition("\n")[0]
            message = f"model {name!r} is not a folder, and Hugging Face did not give it ({reason}). {remedy}"
            raise download_error(message, error) from error
    raise PolyeventError(f"model {name!r}: Hugging Face did not give its config, weights and tokenizer. {remedy}")


def revision_of(name: str) -> dict[str, str]:
    """For a card: the commit that `name` stands for on this machine, unless it is a folder."""
    return {} if Path(name).expanduser().is_dir() else {"revision": model_folder(name).name}


def _snapshot(name: str, weights: str, cached: bool) -> Path | None:
    repository, _, revision = name.partition("@")
    download = functools.partial(huggingface_hub.snapshot_download, repository, revision=revision or None)
    if not cached:  # the weights come last, so whoever has them has the rest
        download(allow_patterns=list(SMALL_FILES))
    folder = Path(download(allow_patterns=weights, local_files_only=cached))
    return folder if _has(folder, "config.json") and _has(folder, weights) and _has(folder, *VOCABULARY_FILES) else None


def _has(folder: Path, *patterns: str) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)
