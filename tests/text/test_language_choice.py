import os

import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from polyevent.detectors.card import DecodedCard
from polyevent.text.identifying import Identifier, identifier
from polyevent.text.language_choice import LanguageChooser

FRENCH = "Le ministre a démissionné hier soir après les manifestations."
ENGLISH = "The minister resigned last night after the protests."
EWE = "Dukplɔla la ɖe asi le dɔa ŋu etsɔ le esime amewo tsi tre ɖe eŋu vɔ megbe."
SEPEDI = "Tona e rotše modiro maabane bošego ka morago ga gore batho ba ipelaetše."


def test_a_batch_gets_the_probabilities_that_the_library_gives_each_text():
    library = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    texts = [FRENCH, "Министр ушёл в отставку.", "Murió ayer", "รัฐมนตรีลาออก", ENGLISH]
    for text, row in zip(texts, identifier().probabilities(texts), strict=True):
        lang, probability = library.classify(text.lower())
        assert (identifier().languages[row.argmax()], row.max()) == (lang, pytest.approx(probability, abs=1e-3))


@pytest.mark.parametrize(
    ("target", "text", "stated", "expected"),
    [
        ("es", FRENCH, None, ("fr", None)),
        ("es", FRENCH.upper(), "es", ("fr", None)),
        ("es", "Mort.", "fr", ("fr", None)),
        ("es", "部长昨天辞职", "es", ("zh", None)),
        ("es", ENGLISH, "es", ("en", "en")),
        ("es", ENGLISH, "unknown", ("en", "en")),
        ("es", "Murió ayer.", None, ("es", "es")),
        ("es", "Murió ayer.", "es-MX", ("es-MX", "es")),
        ("es", "Wojciech Szczęsny y Robert Lewandowski dimiten", "es", ("es", "es")),
        ("es", "12 345", "und", ("es", "es")),
        ("es", "Es un club", None, ("es", "es")),
        ("es", "Michael Smith murió", None, ("es", "es")),
        ("es", "Sergio Mattarella resigns", "en", ("en", "en")),
        ("es", "Murió ayer el rey.", "qme", ("es", "es")),
        ("ja", "東京都知事辞任", None, ("ja", "ja")),
        ("ja", "中国海警局船舶領海侵入", "ja", ("ja", "ja")),
        ("ja", "部长昨天辞职", "ja", ("zh", None)),
        ("nso", SEPEDI, None, ("nso", "nso")),
        ("es", "", None, ("es", "es")),
        ("bs", "Ministar je jučer podnio ostavku nakon prosvjeda tisuća građana.", None, ("bs", "bs")),
        ("zh-hant", "部長昨天在抗議之後辭職。", None, ("zh-hant", "zh-hant")),
        ("ee", EWE, None, ("ee", "ee")),
        ("ee", EWE, "ee", ("ee", "ee")),
        ("ee", FRENCH, "ee", ("fr", None)),
        ("ee", ENGLISH, None, ("en", "en")),
    ],
)
def test_a_model_of_few_languages_reads_only_those(target, text, stated, expected):
    assert LanguageChooser(["en", target], target, reads_any=False).choose([text], [stated]) == [expected]


def test_an_encoder_reads_any_language():
    choices = LanguageChooser(["en", "es"], "es", reads_any=True).choose([FRENCH, EWE, FRENCH], [None, "ewe", "xx"])
    assert [choice.served for choice in choices] == ["fr", "ee", "fr"]


def test_a_trusted_language_is_not_checked():
    assert LanguageChooser(["en", "es"], "es", False).choose([FRENCH], ["es"], trusting=True) == [("es", "es")]


@pytest.mark.parametrize("reads_any", [False, True])
def test_targets_that_the_identifier_lacks_take_no_text_from_the_others(reads_any):
    chooser = LanguageChooser(["en", "ee", "wo", "ti", "es", "fr", "nso", "sw"], "en", reads_any)
    choices = chooser.choose([FRENCH, ENGLISH, SEPEDI, EWE], [None, None, None, "ee"])
    assert [choice.served for choice in choices] == ["fr", "en", "nso", "ee"]


@pytest.mark.parametrize(("method", "served"), [("fast", None), ("liu2019", None), ("encoder", "fr")])
def test_a_labelled_language_that_is_no_target_is_read_only_by_an_encoder(method, served):
    languages = {lang: {"parser": "none", "threshold": 0.5} for lang in ("en", "es", "fr")}
    card = DecodedCard(method=method, source="en", targets=["es"], types=[], several_types=False, languages=languages)
    assert card.language_chooser().choose([FRENCH], [None]) == [("fr", served)]


def test_a_language_that_the_identifier_lacks_is_recognised_by_its_dictionarys_words():
    wolof = "Nguur gi dafa wax ne nit ñu bari dee nañu ci xare bi démb ci guddi."
    french = "Le gouvernement a dit que beaucoup de gens sont morts hier dans la guerre."
    vocabularies = {
        "wo": ["nguur", "wax", "ne", "nit", "bari", "dee", "ci", "xare", "bi", "guddi", "la", "a", "de", "le"]
    }
    chooser = LanguageChooser(["en", "wo", "sw"], "en", True, vocabularies)
    assert [choice.lang for choice in chooser.choose([wolof, french, wolof], [None, None, "sw"])] == ["wo", "fr", "sw"]
    assert LanguageChooser(["en", "wo", "sw"], "en", True).choose([wolof], [None])[0].lang != "wo"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Associação dos Irmãos de São João não é órgão da União, read the sign on the door of the house where the "
            "minister was arrested last night. Associação dos Irmãos de São João, Conceição da Serra.",
            "en",
        ),
        (f"{ENGLISH} {' '.join([FRENCH] * 8)}", None),
    ],
)
def test_names_do_not_overrule_a_stated_language_but_a_text_in_another_does(text, expected):
    chooser = LanguageChooser(["en", "es"], "es", reads_any=False)
    assert identifier().languages[identifier().probabilities([text]).argmax()] != "en"
    assert chooser.choose([text], ["en"])[0].served == expected


def test_the_identifier_is_the_same_from_a_cache_that_is_sound_cut_short_or_unwritable(tmp_path, monkeypatch):
    expected = identifier().probabilities([FRENCH]).tolist()
    monkeypatch.setenv("POLYEVENT_CACHE", str(tmp_path))
    Identifier()
    (path,) = tmp_path.iterdir()
    os.truncate(path, 1000)
    assert Identifier().probabilities([FRENCH]).tolist() == expected
    with monkeypatch.context() as patch:
        patch.delattr(LanguageIdentifier, "from_model_file")
        assert Identifier().probabilities([FRENCH]).tolist() == expected
    monkeypatch.setenv("POLYEVENT_CACHE", str(path / "not a folder"))
    assert Identifier().probabilities([FRENCH]).tolist() == expected
