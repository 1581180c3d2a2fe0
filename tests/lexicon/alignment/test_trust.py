from collections import Counter

import numpy as np
import pytest

from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.alignment.trust import trust_of
from polyevent.lexicon.candidates import rank_candidates
from polyevent.lexicon.listed_candidates import listed_candidates
from polyevent.lexicon.settings import IndexSettings
from polyevent.lexicon.vectors.table import WordVectors


@pytest.mark.parametrize(
    ("precision", "tested", "vocabulary", "expected"),
    [
        (25.7, 964, 20_000, 1),
        (13.7, 277, 5000, 0),
        (15, 20, 4000, 0),
        (60, 20, 4000, 1),
        (95, 20, 20, 0),
        (None, 0, 9000, 0),
    ],
)
def test_trust_needs_precision_enough_tests_and_a_vocabulary(precision, tested, vocabulary, expected):
    assert trust_of({"p_at_1": precision, "test_words": tested}, 30_000, vocabulary) == expected


def test_trust_rises_between_noise_and_a_sound_alignment():
    assert trust_of({"p_at_1": 17, "test_words": 10**8}, 30_000, 30_000) == 0.5


def test_without_trust_candidates_are_the_dictionarys():
    target = WordVectors.from_raw("sw", ["karo", "vita"], np.eye(2, dtype=np.float32))
    dictionary = {"war": Counter(vita=1), "kill": Counter(ua=2, chinja=1), "taxi": Counter(taxi=1)}
    words, added = ["war", "killed", "taxi", "senate"], {"kill": Counter(chinja=1)}
    table = listed_candidates(words, "en", target, dictionary, added, IndexSettings())
    assert [(row["word"], row["rank"], row["candidate"]) for row in table.to_pylist()] == [
        ("war", 1, "vita"), ("killed", 1, "chinja"), ("killed", 2, "ua")
    ]  # fmt: skip


def test_partial_trust_keeps_that_share_of_neighbours_and_every_listed_pair():
    random = np.random.default_rng(0)
    source, target = (
        WordVectors.from_raw(lang, [f"{lang}{n}" for n in range(100)], random.normal(size=(100, 8)).astype(np.float32))
        for lang in ("en", "sw")
    )
    index, dictionary = CslsIndex.build(source.matrix, target.matrix, 10), {"en7": Counter(sw3=1)}
    rows = rank_candidates(source, range(100), np.eye(8), target, index, 20, dictionary, 0.3, trust=0.1).to_pylist()
    assert [row["candidate"] for row in rows if row["word"] == "en7"][:1] == ["sw3"]
    assert len(rows) == pytest.approx(0.1 * 100 * 80, abs=5)
    assert sum(row["rank"] == 1 for row in rows) == len({row["word"] for row in rows})
