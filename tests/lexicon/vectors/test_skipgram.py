import random

from polyevent.lexicon.vectors.skipgram import BUCKETS, ngram_rows, train_skipgram
from polyevent.lexicon.vectors.table import unit


def test_ngrams_have_the_rows_that_gensim_gave_them_in_stored_models():
    assert (sorted(ngram_rows("él", BUCKETS)), ngram_rows("打", BUCKETS)) == ([16361, 17579, 70989], [65215])


def test_words_of_one_topic_are_neighbours():
    topics = [[chr(0x4E00 + 20 * topic + word) for word in range(20)] for topic in range(10)]  # no shared n-grams
    draw = random.Random(0)
    words, vectors, _ = train_skipgram([draw.choices(topic, k=10) for topic in topics * 300], 16, 5, 200, 1)
    nearest = (unit(vectors) @ unit(vectors).T).argsort()[:, -2]
    assert all((ord(a) - 0x4E00) // 20 == (ord(words[b]) - 0x4E00) // 20 for a, b in zip(words, nearest, strict=True))
