from collections import Counter

import pytest

from polyevent.detectors.examples import NO_EVENT, Example, Label
from polyevent.detectors.neural.projection import project
from polyevent.document import Token
from polyevent.lexicon.dictionaries.stems import stemmer
from polyevent.lexicon.translation.word_alignment import TranslatedSentence


@pytest.mark.parametrize(
    ("lang", "text", "translations", "chosen"),
    [
        ("es", "Abrieron Fuego.", ["incendio", "fuego"], "fuego"),
        ("es", "Hubo un alto el fuego.", ["tregua", "alto el fuego"], "alto el fuego"),
        ("es", "Lo despidieron con disparos.", ["fuego", "disparo"], "disparo"),
        ("es", "Atacaron tras el asalto.", ["atacar", "asalto"], "asalto"),
        ("es", "El armario.", ["mar"], None),
        ("zh-hant", "他們向他開火。", ["着火", "开火"], "开火"),
        ("ko", "그들은 공격을 시작했다.", ["습격", "공격"], "공격"),
        ("tr", "IŞIK yandı.", ["ışık"], "ışık"),
        ("es", "", ["fuego"], None),
    ],
)
def test_the_translation_that_occurs_is_chosen(lang, text, translations, chosen):
    aligned = TranslatedSentence.of(text, lang).align(translations)
    assert (aligned and aligned[0]) == chosen


def test_places_are_in_words():
    assert TranslatedSentence(["a", "b", "a", "b"], "hi").align(["a b"]) == ("a b", [range(2), range(2, 4)])
    assert TranslatedSentence(["他们", "开", "火了"], "zh").align(["开火"]) == ("开火", [range(1, 3)])


def test_stems():
    pairs = [("de", "kategorien", "kategori"), ("ru", "важная", "важн"), ("ar", "يكتبون", "كتب")]
    assert [stemmer(lang)(word) for lang, word, _ in pairs] == [stem for *_, stem in pairs]
    assert [lang for lang in ("es", "fi", "hi", "hu", "nl", "tr", "zh-hans") if not stemmer(lang)] == [
        "hi",
        "tr",
        "zh-hans",
    ]


def test_each_trigger_takes_its_own_nearest_translation():
    attack, end = Label(("Attack",)), Label(("End",))
    example = Example("en", ["fired", "and", "fired", "quit"], [0, 1, 1, 1], [attack, NO_EVENT, end, end])
    parse = [
        tuple(Token(at, at + 1, None, None, head, None) for at, head in arcs)
        for arcs in ([(0, 0), (2, 1)], [(4, 2), (6, 0)])
    ]
    counts = Counter()
    made = project(example, ["fire", "and", "fire", "quit"], "x y z x", parse, "es", {"fire": ["x"]}, counts)
    assert made.labels == [attack, NO_EVENT, NO_EVENT, end]
    assert made.heads == [0, 1, 4, 0]
    assert counts == {"carried": 2, "lost": 1}
