from collections import Counter

import numpy as np
import pytest

from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.candidates import rank_candidates
from polyevent.lexicon.vectors.table import WordVectors

IDENTITY = np.eye(8, dtype=np.float32)


def vectors(prefix, count):
    raw = np.random.default_rng(count).normal(size=(count, 8)).astype(np.float32)
    return WordVectors.from_raw("xx", [f"{prefix}{number}" for number in range(count)], raw)


def brute_force(source, target, k):
    cosines = source.matrix.astype(float) @ target.matrix.T
    return 2 * cosines - np.sort(cosines, 1)[:, -k:].mean(1)[:, None] - np.sort(cosines, 0)[-k:].mean(0)


@pytest.mark.parametrize("sizes", [(300, 250), (4, 2)])
def test_csls_equals_brute_force_over_the_whole_source_vocabulary(sizes):
    source, target = vectors("s", sizes[0]), vectors("t", sizes[1])
    rows, index = range(0, sizes[0], 3), CslsIndex.build(source.matrix, target.matrix, 10)
    found = rank_candidates(source, rows, IDENTITY, target, index, 3).to_pandas()
    scores = brute_force(source, target, 10)[rows]
    best = np.argsort(-scores, axis=1)[:, :3]
    assert found["word"].tolist() == [f"s{row}" for row in rows for _ in best[0]]
    assert found["candidate"].tolist() == [f"t{row}" for row in best.ravel()]
    assert found["rank"].tolist() == list(range(1, best.shape[1] + 1)) * len(rows)
    np.testing.assert_allclose(found["csls"], np.take_along_axis(scores, best, 1).ravel(), atol=1e-5)


def test_a_form_of_a_lemmas_translation_gets_its_bonus():
    source, target = vectors("s", 50), vectors("t", 60)
    farthest = brute_force(source, target, 10)[0].argmin()
    source.lang, source.words[0], target.lang, target.words[farthest] = "en", "died", "es", "murió"
    index, dictionary = CslsIndex.build(source.matrix, target.matrix, 10), {"die": Counter(["morir"])}
    (best,) = rank_candidates(source, [0], IDENTITY, target, index, 1, dictionary, inflection_bonus=9).to_pylist()
    assert (best["candidate"], best["prior"]) == ("murió", pytest.approx(best["csls"] + 9))


@pytest.mark.parametrize(("lang", "common", "lead"), [("es", "de", 0.1 * np.log(100_000 / 300)), ("vi", "là", 0)])
def test_a_common_word_gets_a_capped_bonus_unless_the_list_has_only_syllables(lang, common, lead):
    source, target = vectors("zzz", 5), vectors("zzz", 4)
    target.lang, target.words[2] = lang, common
    index = CslsIndex.build(source.matrix, target.matrix, 10)
    rows = rank_candidates(source, [0], IDENTITY, target, index, 4, frequency_bonus=0.1).to_pylist()
    bonuses = {row["candidate"]: row["prior"] - row["csls"] for row in rows}
    assert bonuses == pytest.approx({"zzz0": 0, "zzz1": 0, common: lead, "zzz3": 0}, abs=1e-5)


def test_a_dictionary_translation_can_win_from_anywhere_and_keeps_its_true_csls():
    source, target = vectors("s", 50), vectors("t", 60)
    scores = brute_force(source, target, 10)[0]
    dictionary = {"s0": Counter([f"t{scores.argmin()}"])}
    index = CslsIndex.build(source.matrix, target.matrix, 10)
    first = rank_candidates(source, [0], IDENTITY, target, index, 3, dictionary, dictionary_bonus=9).to_pylist()[0]
    assert (first["candidate"], first["dictionaries"]) == (f"t{scores.argmin()}", 1)
    assert first["csls"] == pytest.approx(scores.min(), abs=1e-5)


def test_a_pair_that_the_user_added_comes_first_and_changes_no_other_word():
    source, target = vectors("s", 50), vectors("t", 60)
    farthest = f"t{brute_force(source, target, 10)[0].argmin()}"
    dictionary = {"s0": Counter([farthest]), "s1": Counter([farthest])}
    arguments = (
        source,
        [0, 1],
        IDENTITY,
        target,
        CslsIndex.build(source.matrix, target.matrix, 10),
        3,
        dictionary,
        0.15,
    )
    plain = rank_candidates(*arguments).to_pylist()
    found = rank_candidates(*arguments, added={"s0": dictionary["s0"]}).to_pylist()
    assert [row["candidate"] for row in found[:3]] == [farthest, plain[0]["candidate"], plain[1]["candidate"]]
    assert found[3:] == plain[3:]
