"""Skip-gram vectors trained on the user's text, with character n-grams that give unseen words a vector too."""

from collections.abc import Sequence

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import FastText, ft_ngram_hashes
from tqdm import tqdm

from polyevent.lexicon.vectors import Matrix

SHORTEST, LONGEST, BUCKETS = 3, 6, 100_000


class _Progress(CallbackAny2Vec):
    def __init__(self, bar: tqdm) -> None:
        self.bar = bar

    def on_epoch_end(self, model: FastText) -> None:
        self.bar.update()


def train_skipgram(
    sentences: list[list[str]], dimensions: int, epochs: int, max_words: int, seed: int
) -> tuple[list[str], Matrix, Matrix]:
    """The words, their vectors and the n-grams' vectors. One worker, since several would make the result vary."""
    with tqdm(total=epochs, desc="skip-gram", unit="epoch", leave=False) as bar:
        vectors = FastText(
            sentences,
            sg=1,
            vector_size=dimensions,
            epochs=epochs,
            min_count=1,
            min_n=SHORTEST,
            max_n=LONGEST,
            bucket=BUCKETS,
            workers=1,
            seed=seed,
            callbacks=[_Progress(bar)],
        ).wv
    return vectors.index_to_key[:max_words], vectors.vectors[:max_words], vectors.vectors_ngrams


def ngram_vectors(ngrams: Matrix, words: Sequence[str]) -> Matrix:
    texts = (word.encode(errors="replace").decode() for word in words)
    rows = [ngrams[ft_ngram_hashes(text, SHORTEST, LONGEST, len(ngrams))].sum(axis=0) for text in texts]
    return np.array(rows, dtype=np.float32).reshape(len(words), ngrams.shape[1])
