import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent.detectors.examples import Divider
from polyevent.detectors.fast.features import Spellings, bags_of, sum_bags
from polyevent.detectors.fast.words import words_of
from polyevent.text.segment import segment

PIECES = ["l'attaque", "attack's", " ", "\r", "\n", "他被打死了", "🔥", "\ud800", "\0", "3.5", "ΟΔΟΣ", "é", "_", "İ"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map("".join)


def spans(words, number):
    in_text = words.document_ids == number
    return [
        (start, start + len(words.forms[form_id]))
        for start, form_id in zip(words.starts[in_text], words.form_ids[in_text], strict=True)
    ]


def rows(forms, lang):
    bags = bags_of(Spellings.of(forms, lang), 20)
    return [bag.tolist() for bag in np.split(bags.rows, np.cumsum(bags.sizes))[:-1]]


@pytest.mark.parametrize("lang", ["en", "fr", "zh"])
def test_the_words_are_the_segmenters(lang):
    texts = ["L'attaque's toll: 3.5\r", "", "\n他被打死了。🔥 died", "x"]
    words = words_of(texts, lang, Divider())
    for number, text in enumerate(texts):
        assert spans(words, number) == [span for sentence in segment(text, lang) for span in sentence]


@given(st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from(["en", "fr", "zh"]))
def test_no_text_changes_anothers_words_or_features(texts, lang):
    together = words_of(texts, lang, Divider())
    features = rows(together.forms, lang)
    for number, text in enumerate(texts):
        alone = words_of([text], lang, Divider())
        assert spans(together, number) == spans(alone, 0)
        assert [features[form_id] for form_id in together.form_ids[together.document_ids == number]] == [
            rows([alone.forms[form_id]], lang)[0] for form_id in alone.form_ids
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
    bags = bags_of(Spellings.of(["a", "b" * 5000, ""], "en"), 8)
    assert sum_bags(table, bags)[:, 0].tolist() == (127 * bags.sizes).tolist()
