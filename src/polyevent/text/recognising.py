"""Recognising languages that the identifier does not know, by the letter trigrams of their dictionaries' entries.

This is naive Bayes. A language must beat all the known ones, which have profiles too, by a margin that grows with
the identifier's confidence.
"""

import functools
import math
import unicodedata
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from polyevent.errors import PolyeventError
from polyevent.languages import close_relatives

FILE = "trigrams.safetensors"  # beside a model's glossaries
BITS = 19  # of a trigram's hash
FLOOR = 1e-5  # the frequency that is added to every trigram's
STEPS = 16  # for each unit of a stored log frequency
SAMPLE = 300  # characters of a text
MARGIN, PER_CONFIDENCE = 1.5, 0.7  # in log odds over the root of the number of trigrams
FOR_TARGET, FOR_RELATIVE = 0.55, 2.5  # times that margin: for a target, and over a close relative

Profile = tuple[np.ndarray, np.ndarray]  # a language's trigrams, and their log frequencies


@functools.cache
def _letter_or_space(character: str) -> str:
    return character if unicodedata.category(character)[0] in "LM" else " "


def _trigrams(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The hash and place of each trigram of a word with a space on either side."""
    codes = np.frombuffer(f" {''.join(map(_letter_or_space, text))} ".encode("utf-32-le"), np.uint32).astype(np.uint64)
    places = np.flatnonzero(codes[1:-1] != ord(" "))
    joined = codes[places] << 42 | codes[places + 1] << 21 | codes[places + 2]
    return (joined * np.uint64(0x9E3779B97F4A7C15) >> (64 - BITS)).astype(np.int64), places


def profile_of(frequencies: Mapping[str, float]) -> Profile:
    """From a language's words, in lower case."""
    hashes, places = _trigrams(" ".join(frequencies))
    weights = np.repeat(list(frequencies.values()), [len(word) + 1 for word in frequencies])[places]
    trigrams, inverse = np.unique(hashes, return_inverse=True)
    logs = (STEPS * np.log1p(np.bincount(inverse, weights) / weights.sum() / FLOOR)).round().astype(np.uint8)
    return trigrams[logs > 0], logs[logs > 0]


def save_profiles(new: Mapping[str, Profile], known: Sequence[Profile], path: Path) -> None:
    profiles = [*new.values(), *known]
    trigrams, logs = map(np.concatenate, zip(*profiles, strict=True))
    columns = np.repeat(np.arange(len(profiles), dtype=np.uint16), [len(profile[0]) for profile in profiles])
    order = trigrams.argsort(kind="stable")
    starts = np.searchsorted(trigrams[order], np.arange(2**BITS + 1)).astype(np.int32)
    arrays: dict[str, np.ndarray] = {"starts": starts, "columns": columns[order], "logs": logs[order]}
    path.write_bytes(save(arrays, {"languages": " ".join(new)}))


class Recogniser:
    def __init__(self, path: Path, targets: Container[str]) -> None:
        try:
            with safe_open(path, framework="np") as stored:
                self.languages = stored.metadata()["languages"].split()
                self._starts, self._columns, self._logs = map(stored.get_tensor, ("starts", "columns", "logs"))
        except (SafetensorError, OSError, KeyError, TypeError) as error:
            raise PolyeventError(f"{path}: cannot be loaded ({error}). Copy the whole model again.") from error
        self._targets = targets

    def __call__(self, text: str, found: str, probability: float) -> str | None:
        """The text's language, if it is one of these rather than the one `found` with that probability."""
        hashes = _trigrams(text[:SAMPLE].lower())[0]
        firsts, counts = self._starts[hashes], self._starts[hashes + 1] - self._starts[hashes]
        cells = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        scores = np.bincount(self._columns[cells], self._logs[cells], len(self.languages) + 1)
        new, known = np.split(scores, [len(self.languages)])
        lang = self.languages[new.argmax()]
        scale = FOR_TARGET if lang in self._targets else FOR_RELATIVE if found in close_relatives(lang) else 1
        needed = scale * (MARGIN - PER_CONFIDENCE * math.log(1.0001 - probability))
        return lang if new.max() - known.max() > needed * STEPS * math.sqrt(len(hashes)) else None
