import pytest

from polyevent.detectors.fast.features import Spellings, bags_of
from polyevent.text.spelling import loose_key, simplified, word_key

OPTIONAL = [
    ("زِلْزَالٌ", "ar", "زلزال"),
    ("حريـــق", "ar-eg", "حريق"),
    ("قتل\u200f", "ar", "قتل"),
    ("\ufed7\ufe98\ufede", "ar", "قتل"),  # the letter shapes that PDFs hold
    ("١٩٨٨", "ar", "1988"),
    ("۱۴۰۲", "fa", "1402"),
    ("שָׁלוֹם", "he", "שלום"),
    ("уби\u0301т", "ru", "убит"),
]
MEANINGFUL = [("أعلن", "ar"), ("می\u200cرود", "fa"), ("ـ", "ar"), ("война", "ru"), ("हत्या", "hi"), ("زِلْزَال", "es")]


@pytest.mark.parametrize(("form", "lang", "plain"), OPTIONAL)
def test_optional_marks_reach_neither_the_lexicon_nor_a_model(form, lang, plain):
    assert word_key(form, lang) == word_key(form, None) == simplified(form, lang) == plain
    assert (
        bags_of(Spellings.of([form], lang), 20).rows.tolist() == bags_of(Spellings.of([plain], lang), 20).rows.tolist()
    )


@pytest.mark.parametrize(("form", "lang"), MEANINGFUL)
def test_other_marks_stay(form, lang):
    assert word_key(form, lang) == form


def test_a_word_of_marks_alone_keeps_its_place_in_a_batch():
    alone, among = (bags_of(Spellings.of(forms, "ar"), 20) for forms in (["قتل"], ["ــ", "\u200f", "قتل"]))
    assert len(among.sizes) == 3
    assert among.sizes.all()
    assert among.rows[-among.sizes[-1] :].tolist() == alone.rows.tolist()


@pytest.mark.parametrize(
    ("first", "second", "lang", "same"),
    [
        ("إضراب", "اضراب", "ar", True),
        ("تفشى", "تفشي", "ar", True),
        ("کشتی", "كشتي", "fa", True),
        ("ушёл", "ушел", "ru", True),
        ("murió", "murio", "es", False),
    ],
)
def test_variants_share_a_loose_key_and_keep_their_own(first, second, lang, same):
    assert (loose_key(first, lang) == loose_key(second, lang)) == same
    assert word_key(first, lang) != word_key(second, lang)
