from collections import Counter

import pytest

from polyevent import PolyeventError
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.expansion.keywords import plain_name, plain_subtype, with_translations
from polyevent.expansion.settings import check_hints
from polyevent.params import Params

SPANISH = {
    "flood": Counter({"inundación": 2, "riada": 1}),
    "leave": Counter({"salir": 1, "sale": 1}),
    "fire": Counter({"incendio": 1}),
}


def keywords(written):
    hints = IngestSettings(types={"A": {"keywords": written}}).hints_for(["A"])
    return with_translations(hints, "en", ["es"], {"es": SPANISH}.get)["A"]


def test_a_keyword_in_a_target_brings_the_sources_word():
    assert keywords(["inundaciones", "storm surge"]) == ["inundaciones", "storm surge", "flood"]
    assert keywords("blaze, incendio") == ["blaze", "incendio", "fire"]


def test_a_word_of_both_languages_is_the_sources_unless_its_language_is_given():
    assert keywords(["sale"]) == ["sale"]
    assert keywords({"Spanish": ["sale"]}) == ["sale", "leave"]


def test_names_in_plain_words():
    assert plain_name("Justice:ArrestJail") == "justice arrest jail"
    assert plain_subtype("Life.Be_Born") == "be born"


@pytest.mark.parametrize(
    ("types", "sections", "message"),
    [
        ({"A": {"keywords": {"fr": ["crue"]}}}, {}, "ingest.types.A.keywords has fr, which is neither"),
        ({"A": {"keywords": ["flood"]}}, {"expand": {"words": 0}}, "nothing would learn from ingest.types"),
        ({"A": {"keywords": ["--"]}}, {}, "write a word or a phrase"),
        ({"A": {"keyword": ["flood"]}}, {}, "Did you mean keywords"),
    ],
)
def test_hints_that_cannot_be_used_are_refused(types, sections, message):
    params = Params(
        source="en", targets="es", method="encoder", parser="none", seed=0, ingest={"types": types}, **sections
    )
    with pytest.raises(PolyeventError, match=message):
        check_hints(params)


def test_a_type_is_found_by_any_spelling_but_only_once():
    assert list(IngestSettings(types={"die": None}).hints_for(["Life:Die"])) == ["Life:Die"]
    with pytest.raises(PolyeventError, match="two names for one type"):
        IngestSettings(types={"die": None, "Life:Die": None}).hints_for(["Life:Die"])
