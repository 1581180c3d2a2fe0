import numpy as np
import pytest

from polyevent.detectors.examples import NO_EVENT, Candidates, Divider, Example, Label
from polyevent.detectors.fast import translations
from polyevent.detectors.fast.texts import Forms


@pytest.fixture(autouse=True)
def every_word_is_translated(monkeypatch):
    monkeypatch.setattr(translations, "TRANSLATED_SHARE", 1)


def drawn(target, candidates, weights, endings=()):
    """For each word of `Many die here` in translation: its language, form, probability of Die, and link."""
    options = [Candidates(tuple(words)) for words in candidates]
    labels = [NO_EVENT, Label(("Die",)), NO_EVENT]
    example, forms = Example("en", ["Many", "die", "here"], [0] * 3, labels, target=target, candidates=options), Forms()
    corpus = translations.Translations([example], np.array(weights), frozenset(endings), Divider(), ["Die"], forms)
    text, keys = corpus.draw(np.random.default_rng(0)), list(forms.ids)
    return [(*keys[form_id], *row) for form_id, row in zip(text.form_ids, text.word_targets().tolist(), strict=True)]


def test_an_untranslated_word_stays_a_word_of_the_source():
    assert drawn("de", [[], [], []], [[0]] * 3) == [("en", "Many", 0, 0), ("en", "die", 1, 0), ("en", "here", 0, 0)]


def test_the_selectors_choice_is_written_in_and_a_phrase_is_one_trigger():
    assert drawn("de", [["viele"], ["die", "kommen um"], []], [[1, 0], [0, 1], [0, 0]]) == [
        ("de", "Viele", 0, 0),
        ("de", "kommen", 1, 0),
        ("de", "um", 1, 1),
        ("en", "here", 0, 0),
    ]


def test_an_ending_is_no_part_of_the_trigger():
    words = drawn("zh", [[], ["杀害了"], []], [[0], [1], [0]], endings=["了"])
    assert words[1:3] == [("zh", "杀害", 1, 0), ("zh", "了", 0, 0)]
