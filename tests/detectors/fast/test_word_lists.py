from collections import Counter
from types import SimpleNamespace

import numpy as np

from polyevent.detectors.decoding import Decoder, Probabilities
from polyevent.detectors.examples import Divider
from polyevent.detectors.fast.texts import Forms
from polyevent.detectors.fast.word_lists import listed_text


def listed(lang, counts, subwords=(), limit=100):
    """With a teacher that takes every word for a trigger: the words read, their repeats, and their repeats' labels."""

    def predict(examples, _):
        return [Probabilities(np.tile([0.0, 1.0], (len(e.words), 1)), np.zeros(len(e.words))) for e in examples]

    card = SimpleNamespace(method="encoder", decoder=lambda *_: Decoder(["Die"], 0.5))
    detector, forms = SimpleNamespace(predict=predict), Forms()
    teacher = SimpleNamespace(card=card, types=["Die"], dividers={lang: Divider()}, detector=detector)
    once, frequent = listed_text(teacher, lang, counts, subwords, limit, forms, np.random.default_rng(0))
    names = np.array([form for _, form in forms.ids])
    labels = dict(zip(names[frequent.form_ids], frequent.word_targets()[:, 0], strict=True))
    return set(names[once.form_ids]), Counter(names[frequent.form_ids]), labels


def test_a_function_word_is_repeated_as_no_trigger_unless_the_text_has_it():
    words, repeats, labels = listed("de", {"die": 1, "und": 5000, "gestorben": 0, "dahingerafft": 0})
    assert words == {"die", "gestorben", "dahingerafft"}
    assert repeats["die"] > 100 * repeats["gestorben"] > 0
    assert (labels["die"], labels["gestorben"]) == (0, 1)


def test_the_limit_keeps_the_most_frequent():
    assert listed("de", {"dahingerafft": 0, "gestorben": 0, "die": 0}, limit=2)[0] == {"die", "gestorben"}


def test_a_language_without_a_frequency_list_takes_its_words_from_the_encoder():
    words, repeats, _ = listed("am", {"ሞተ": 0}, ["\nውስጥ", "\nthrough", "\n[cls]", "ዎች", "\n전쟁"])
    assert (words, set(repeats)) == ({"ውስጥ", "ሞተ"}, {"ውስጥ"})


def test_a_language_that_nothing_knows_has_only_its_dictionarys_words():
    assert listed("ee", {"ku": 0}, ["\nthrough"]) == ({"ku"}, {}, {})
