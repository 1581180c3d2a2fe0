import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent.detectors.examples import Divider
from polyevent.detectors.fast.features import bags_of, summed
from polyevent.detectors.fast.words import words_of
from polyevent.text.segment import segment

PIECES = ["l'attaque", "attack's", " ", "\r", "\n", "他被打死了", "🔥", "\ud800", "\0", "3.5", "ΟΔΟΣ", "é", "_", "İ"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map("".join)


def spans(words, owner):
    own = words.owners == owner
    return [
        (start, start + len(words.forms[kind])) for start, kind in zip(words.starts[own], words.kinds[own], strict=True)
    ]


def rows(forms, lang):
    bags = bags_of(forms, lang, 20)
    return [own.tolist() for own in np.split(bags.rows, np.cumsum(bags.sizes))[:-1]]


@pytest.mark.parametrize("lang", ["en", "fr", "zh"])
def test_the_words_are_the_segmenters(lang):
    texts = ["L'attaque's toll: 3.5\r", "", "\n他被打死了。🔥 died", "x"]
    words = words_of(texts, lang, Divider())
    for owner, text in enumerate(texts):
        assert spans(words, owner) == [span for sentence in segment(text, lang) for span in sentence]


@given(st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from(["en", "fr", "zh"]))
def test_no_text_changes_anothers_words_or_features(texts, lang):
    together = words_of(texts, lang, Divider())
    features = rows(together.forms, lang)
    for owner, text in enumerate(texts):
        alone = words_of([text], lang, Divider())
        assert spans(together, owner) == spans(alone, 0)
        assert [features[kind] for kind in together.kinds[together.owners == owner]] == [
            rows([alone.forms[kind]], lang)[0] for kind in alone.kinds
        ]


def test_a_word_is_divided_around_a_known_trigger():
    words = words_of(["他被打死了"], "zh", Divider(["死", "打"]))
    assert {(2, 3), (3, 4)} <= set(spans(words, 0))


def test_related_words_share_features_and_case_changes_one():
    died, capital, dies, other = map(set, rows(["murió", "Murió", "murieron", "casa"], "es"))
    assert len(died - capital) == 1
    assert len(died & dies) > len(died & other)
    assert rows(["戰爭"], "zh") == rows(["战争"], "zh")


def test_sums_are_exact_for_a_word_of_any_length():
    table = np.full((2**8, 2), 127, dtype=np.int8)
    bags = bags_of(["a", "b" * 5000, ""], "en", 8)
    assert summed(table, bags)[:, 0].tolist() == (127 * bags.sizes).tolist()
