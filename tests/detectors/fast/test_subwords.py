import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from polyevent.detectors.fast.features import Spellings
from polyevent.detectors.fast.subwords import MOST, subword_hashes, subwords_of

SUBWORDS = ["\na", "\nab", "\nabab", "a", "ba", "bab", "杀", "杀害"]


def divided(forms):
    hashes = subword_hashes(SUBWORDS)
    bags = subwords_of(Spellings.of(forms, "en"), np.sort(hashes))
    names = np.array(SUBWORDS)[np.argsort(hashes)][bags.rows]
    return [part.tolist() for part in np.split(names, np.cumsum(bags.sizes))[:-1]]


def longest_first(word):
    rest, found = f"\n{word}", []
    for _ in range(MOST):
        match = max(filter(rest.startswith, SUBWORDS), key=len, default="")
        rest, found = rest[len(match) or 1 :], [*found, match]
    return list(filter(None, found))


def test_a_word_is_divided_into_its_longest_subwords():
    assert divided(["Ababa", "杀害了", "xyz"]) == [["\nabab", "a"], ["杀害"], []]
    assert divided([]) == []


@given(st.lists(st.text("abx杀害", max_size=40), min_size=1, max_size=6))
def test_it_agrees_with_a_plain_search_whatever_the_other_words(forms):
    assert divided(forms) == list(map(longest_first, forms))
