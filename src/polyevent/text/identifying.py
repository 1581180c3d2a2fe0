"""Language identification with py3langid's model, applied to many texts at once, which is several times faster."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from polyevent.errors import PolyeventError
from polyevent.io.downloads import cache_folder
from polyevent.io.files import atomic_output

SAMPLE = 300  # characters of a text that are looked at
LONGEST_FEATURE = 5  # bytes: the state of py3langid's automaton depends on no more than these
# Short texts in a standard language are often taken for one of its regional varieties.
_MERGED = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "fuv": "ff", "gug": "gn", "kik": "ki", "uzs": "uz"}


def _sample(text: str) -> bytes:
    """Of a long text, three pieces, since its start may be a byline or a quotation."""
    if len(text) > SAMPLE:
        text = " ".join(text[start : start + SAMPLE // 3] for start in (0, len(text) // 3, 2 * len(text) // 3))
    return text.lower().encode(errors="replace")


def _unpacked() -> np.ndarray:
    """py3langid's model, as one record of arrays."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    arrays = {
        "rows": np.asarray(model.tk_row, dtype=np.int64) << 8,
        "moves": np.asarray(model.tk_nextmove),
        "features": np.asarray(model.tk_output, dtype=np.int32),
        "weights": model.nb_ptc.astype(np.float32),
        "priors": model.nb_pc,
        "labels": np.array(model.nb_classes),
    }
    return np.array(tuple(arrays.values()), np.dtype([(k, a.dtype, a.shape) for k, a in arrays.items()], align=True))


def _model() -> np.ndarray:
    """Unpacking takes longer than all the rest of a start, so the result is cached, where the cache can be written."""
    import py3langid

    path = cache_folder() / f"py3langid-{py3langid.__version__}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path, mmap_mode="r"))
    model = _unpacked()
    with suppress(OSError, PolyeventError), atomic_output(path) as scratch, scratch.open("wb") as out:
        np.save(out, model)
    return model


class Identifier:
    def __init__(self) -> None:
        model = _model()
        labels = [_MERGED.get(label, label) for label in model["labels"].tolist()]
        self.languages = [label for label in dict.fromkeys(labels) if label != "zxx"]  # zxx: no language
        self._merging = (np.array(labels)[:, None] == np.array(self.languages)).astype(np.float64)
        self._weights, self._priors = model["weights"], model["priors"]
        self._rows, self._moves, self._features = model["rows"], model["moves"], model["features"]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text, and a column for each of `languages`. Very short texts get even rows."""
        samples = list(map(_sample, texts))
        lengths = np.array([len(sample) for sample in samples])
        gap = b"\xff" * LONGEST_FEATURE  # no part of UTF-8, so no feature spans two texts
        codes = np.frombuffer(gap + gap.join(samples) + gap, dtype=np.uint8)
        states = np.zeros(len(codes) - LONGEST_FEATURE, dtype=np.int64)
        for shift in range(1, LONGEST_FEATURE + 1):
            states = self._moves.take(self._rows.take(states) + codes[shift : shift + len(states)])
        features, size = self._features.take(states), len(self._weights)
        text_numbers = np.repeat(np.arange(len(samples)), lengths + LONGEST_FEATURE)
        keys, counts = np.unique((text_numbers * size + features)[features >= 0], return_counts=True)
        features, strengths = keys % size, np.log1p(counts, dtype=np.float32)
        bounds = np.searchsorted(keys, np.arange(len(samples) + 1) * size).tolist()
        scores = np.array([strengths[a:b] @ self._weights.take(features[a:b], axis=0) for a, b in pairwise(bounds)])
        scores = (scores + self._priors) / np.sqrt(np.maximum(lengths, 1))[:, None]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True) @ self._merging


identifier = functools.cache(Identifier)
