"""Every language's vectors in the source language's space, so that one detector serves them all.

W maps source to target and is orthogonal, so its transpose brings the target back with every angle unchanged.
"""

import functools
import hashlib
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from safetensors.numpy import load_file

from polyevent.lexicon.alignment.procrustes import load_map, save_map
from polyevent.lexicon.paths import map_path, ngrams_path, table_path
from polyevent.lexicon.vectors.table import Embedder, Matrix, WordVectors, unseen_vectors
from polyevent.text.spelling import word_key

if TYPE_CHECKING:
    from polyevent.encoders.encoder import Encoder

CACHED_WORDS = 50_000


class _Language:
    def __init__(self, vectors: WordVectors, matrix: Matrix | None) -> None:
        self.vectors, self.matrix = vectors, matrix
        self.mapped = self.to_source(vectors.matrix)
        self.unseen: dict[str, Matrix] = {}
        self.key = functools.lru_cache(CACHED_WORDS)(lambda form: word_key(form, vectors.lang))
        self.row = functools.lru_cache(4 * CACHED_WORDS)(lambda form: vectors.rows.get(self.key(form), -1))

    def to_source(self, rows: Matrix) -> Matrix:
        return rows if self.matrix is None else rows @ self.matrix


class SharedSpace:
    """Safe to call from several threads. A language is read from disk when it is first used."""

    def __init__(self, vectors: Path, maps: Path, source: str, device: torch.device, saved: bool = False) -> None:
        """`saved` is for a folder that `save` wrote, which has its own copy of any encoder."""
        self._vectors, self._maps, self._source, self._device, self._saved = vectors, maps, source, device, saved
        self._language = functools.cache(self._load_language)
        self._encoder = functools.cache(self._load_encoder)
        self._embedder = functools.cache(self._load_embedder)
        self._lock = threading.Lock()

    def dimensions(self) -> int:
        return int(self._language(self._source).mapped.shape[1])

    def origin(self, lang: str) -> dict[str, Any]:
        return self._language(lang).vectors.origin

    def encoder(self, lang: str) -> "Encoder":
        """The one that made the language's vectors."""
        return self._encoder(*_encoder_of(self.origin(lang)))

    def frequent(self, lang: str, share: float) -> frozenset[str]:
        return self._language(lang).vectors.frequent(share)

    def has(self, lang: str) -> bool:
        return table_path(self._vectors, lang).is_file()

    def lookup(self, lang: str, forms: Sequence[str]) -> Matrix:
        with self._lock:
            language = self._language(lang)
            rows = np.fromiter(map(language.row, forms), np.int64, len(forms))
            matrix = np.empty((len(rows), language.mapped.shape[1]), dtype=np.float32)
            matrix[rows >= 0] = language.mapped[rows[rows >= 0]]
            if missing := np.flatnonzero(rows < 0).tolist():
                if len(language.unseen) > CACHED_WORDS:
                    language.unseen.clear()
                keys = [language.key(forms[position]) for position in missing]
                if new := list(dict.fromkeys(key for key in keys if key not in language.unseen)):
                    made = unseen_vectors(language.vectors, self._embedder(lang), new)
                    language.unseen.update(zip(new, language.to_source(made), strict=True))
                matrix[missing] = [language.unseen[key] for key in keys]
            return matrix

    def save(self, folder: Path, languages: Sequence[str]) -> None:
        folder.mkdir(parents=True)
        aliases: dict[tuple[str, float], str] = {}  # for the encoders' names, which may be paths
        for lang in languages:
            language = self._language(lang)
            vectors, origin = language.vectors.shareable(), language.vectors.origin
            if origin["from"] == "skipgram":
                shutil.copyfile(ngrams_path(self._vectors, lang), ngrams_path(folder, lang))
            elif origin["from"] == "encoder":
                alias = aliases.setdefault(_encoder_of(origin), f"encoder {len(aliases)}")
                vectors.origin = origin | {"name": alias}
            vectors.save(table_path(folder, lang))
            if language.matrix is not None:
                save_map(language.matrix, map_path(folder, lang))
        for encoder, alias in aliases.items():
            self._encoder(*encoder).save(_encoder_copy(folder, alias))

    def _load_language(self, lang: str) -> _Language:
        matrix = None if lang == self._source else load_map(map_path(self._maps, lang))
        return _Language(WordVectors.load(table_path(self._vectors, lang)), matrix)

    def _load_encoder(self, name: str, layer_share: float) -> "Encoder":
        from polyevent.encoders.encoder import Encoder

        if self._saved:  # the copy has only the layers that were used
            name, layer_share = str(_encoder_copy(self._vectors, name)), 1.0
        with torch.random.fork_rng():  # when an encoder is first needed must not change training's random draws
            return Encoder.load(name, layer_share=layer_share).to(self._device)

    def _load_embedder(self, lang: str) -> Embedder | None:
        origin = self.origin(lang)
        if origin["from"] == "encoder":
            return self.encoder(lang).word_vectors
        if origin["from"] == "skipgram":
            from polyevent.lexicon.vectors.skipgram import ngram_vectors

            return functools.partial(ngram_vectors, load_file(ngrams_path(self._vectors, lang))["ngrams"])
        return None


def _encoder_of(origin: dict[str, Any]) -> tuple[str, float]:
    return origin["name"], origin.get("layer_share", 1.0)


def _encoder_copy(folder: Path, name: str) -> Path:
    return folder / f"encoder-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
