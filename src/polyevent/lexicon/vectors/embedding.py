"""Making a language's vectors from any of the four sources."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from polyevent import corpora
from polyevent.encoders.hub import revision_of
from polyevent.errors import PolyeventError
from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.lexicon.settings import EmbedSettings, VectorSource
from polyevent.lexicon.vectors.privacy import MIN_COUNT, common_words
from polyevent.lexicon.vectors.table import Embedder, Matrix, WordVectors, unseen_vectors
from polyevent.lexicon.vectors.vector_files import read_vectors
from polyevent.text.segment import segment
from polyevent.text.spelling import has_letters, is_translation, word_key

log = logging.getLogger(__name__)


@dataclass
class Embedding:
    vectors: WordVectors
    embedder: Embedder | None = None  # gives raw vectors for further words, where the source can
    ngrams: Matrix | None = None

    def add(self, words: Iterable[str]) -> None:
        """Give a row to each of these words that has none and can get one."""
        new = [word for word in dict.fromkeys(words) if word not in self.vectors.rows]
        matrix = unseen_vectors(self.vectors, self.embedder, new)
        found = np.flatnonzero(matrix.any(axis=1))
        self.vectors = self.vectors.extended([new[row] for row in found], matrix[found])


def embed(
    lang: str,
    sentences: list[list[str]],
    settings: EmbedSettings,
    listed: Iterable[str] = (),
    device: str | None = None,
) -> Embedding:
    """Vectors for a language whose training text, as word keys, is `sentences`.

    An encoder's vocabulary is that text's words and the language's frequent ones, or with neither, those `listed`.
    """
    source = settings.source_for(lang)
    counts = Counter(word for sentence in sentences for word in sentence)
    origin: dict[str, Any] = {"from": source.kind}
    if source.kind == "encoder":
        embedder = _encoder_embedder(source.name, source.layer_share, device)
        frequent = filter(has_letters, common_words(lang, settings.frequent_words))
        words = list(dict.fromkeys([*(word for word, _ in counts.most_common()), *frequent]))
        words = words or list(dict.fromkeys(listed))
        embedding = Embedding(WordVectors.from_raw(lang, words, embedder(words)), embedder)
        embedding.vectors.listed_rows = 0
        origin |= {"name": source.name, **revision_of(source.name)}
        origin |= {"layer_share": source.layer_share} if source.layer_share < 1 else {}
    elif source.kind == "skipgram":
        embedding = _skipgram(lang, sentences, source, settings.max_words)
    else:
        from polyevent.lexicon.vectors import fasttext

        path = Path(source.path).expanduser() if source.path else fasttext.published_vectors(lang, settings.max_words)
        embedding = Embedding(_from_file(lang, path, settings.max_words))
        embedding.vectors.listed_rows = len(embedding.vectors.words)
        origin |= {"name": path.name} if source.path else {"terms": fasttext.LICENCE}
    embedding.vectors.origin = origin
    embedding.add(counts)
    embedding.vectors.counts = np.array([counts[word] for word in embedding.vectors.words], dtype=np.int64)
    return embedding


def missing_translations(
    dictionary: Dictionary, words: Iterable[str], target: WordVectors, added: Container[str] = ()
) -> list[str]:
    """The translations of these source words that need a row of their own.

    A phrase of known words gets one. A word outside the target's text and its frequent words is likely rare, so it
    gets one only where the dictionary offers nothing better, or the user `added` it.
    """
    wanted = []
    for word in words:
        translations = [other for other in dictionary.get(word, ()) if is_translation(word, other)]
        known = [
            other for other in translations if other in added or all(part in target.rows for part in other.split())
        ]
        wanted += known or translations
    return wanted


@functools.lru_cache(1)
def _encoder_embedder(name: str, layer_share: float, device: str | None) -> Embedder:
    """Names and English words are in many languages' vocabularies, so a word in ASCII is embedded only once."""
    from polyevent.compute.devices import choose_device, tagging_precision
    from polyevent.encoders.encoder import Encoder

    chosen = choose_device(device)
    encoder = Encoder.load(name, layer_share=layer_share, dtype=tagging_precision(chosen)).to(chosen)
    known: dict[str, Matrix] = {}

    def embedder(words: Sequence[str]) -> Matrix:
        new = [word for word in words if word not in known]
        made = dict(zip(new, encoder.word_vectors(new, quick=True), strict=True))
        known.update((word, vector.copy()) for word, vector in made.items() if word.isascii())
        vectors = [known[word] if word in known else made[word] for word in words]
        return np.array(vectors, dtype=np.float32).reshape(len(words), encoder.width)

    return embedder


def _from_file(lang: str, path: Path, max_words: int) -> WordVectors:
    words, raw = read_vectors(path, max_words)
    first: dict[str, int] = {}
    for row, word in enumerate(words):
        first.setdefault(word_key(word, lang), row)
    if merged := len(words) - len(first):
        log.info(
            "%s: %s words differ from a more frequent one only in case or script, and use its vector", path, merged
        )
    return WordVectors.from_raw(lang, list(first), raw[list(first.values())])


def _skipgram(lang: str, sentences: list[list[str]], source: VectorSource, max_words: int) -> Embedding:
    from polyevent.lexicon.vectors.skipgram import ngram_vectors, train_skipgram

    key = functools.cache(lambda form: word_key(form, lang))
    texts = (
        document.text
        for name in source.text
        for document in corpora.read(Path(name).expanduser(), lang=lang, options=corpora.ReadOptions(labels=False))
        if document.lang == lang
    )
    sentences = sentences + [[key(text[a:b]) for a, b in spans] for text in texts for spans in segment(text, lang)]
    if not sentences:
        raise PolyeventError(f"{lang} has no text to train vectors on. Name some in embed.vectors.{lang}.text.")
    words, raw, ngrams = train_skipgram(sentences, source.dimensions, source.epochs, max_words, source.seed)
    vectors, counts = WordVectors.from_raw(lang, words, raw), Counter(itertools.chain.from_iterable(sentences))
    vectors.listed_rows = sum(counts[word] >= MIN_COUNT for word in words)  # the most frequent come first
    return Embedding(vectors, functools.partial(ngram_vectors, ngrams), ngrams)
