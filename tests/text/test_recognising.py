import pytest

from polyevent import PolyeventError
from polyevent.text.language_choice import LanguageChooser
from polyevent.text.recognising import Recogniser, profile_of, save_profiles

WOLOF = "Nguur gi dafa wax ne nit ñu bari dee nañu ci xare bi démb ci guddi."
FRENCH = "Le gouvernement a dit que beaucoup de gens sont morts hier dans la guerre."


def profile(words):
    return profile_of(dict.fromkeys(words.split(), 1.0))


@pytest.fixture
def path(tmp_path):
    new = {"wo": profile("nguur dafa wax nit bari dee ci xare guddi la de"), "rn": profile("abantu benshi bapfuye")}
    save_profiles(new, [profile("le la de gouvernement gens guerre dans que")], tmp_path / "trigrams")
    return tmp_path / "trigrams"


def test_only_unmarked_text_that_fits_a_new_language_is_given_to_it(path):
    chooser = LanguageChooser(["en", "sw"], "en", True, recogniser=Recogniser(path, ["sw"]))
    texts = [WOLOF, WOLOF.upper(), FRENCH, WOLOF, "12", "", "\ud800"]
    choices = chooser.choose(texts, [None, None, None, "sw", None, None, None])
    assert [choice.served for choice in choices] == ["wo", "wo", "fr", "sw", "en", "en", "en"]


@pytest.mark.parametrize(
    ("found", "probability", "targets", "expected"),
    [("sw", 0.9999, [], "rn"), ("rw", 0.9999, [], None), ("rw", 0.5, [], "rn"), ("rw", 0.9999, ["rn"], "rn")],
)
def test_a_close_relative_that_the_identifier_is_sure_of_yields_only_to_a_target(
    path, found, probability, targets, expected
):
    assert Recogniser(path, targets)("bapfu", found, probability) == expected


def test_a_code_with_a_script_or_region_gets_its_glossary():
    chooser = LanguageChooser(["en", "ms"], "en", True, glossed={"sn", "ms-arab"})
    assert list(map(chooser.served, ["sna-Latn", "ms-Arab", "ms-MY", "fr"])) == ["sn", "ms-arab", "ms", "fr"]


def test_a_damaged_file_is_named(path):
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(PolyeventError, match="trigrams: cannot be loaded"):
        Recogniser(path, [])
