from collections import Counter

from polyevent.lexicon.dictionaries.inflection import inflected

DICTIONARY = {"die": Counter(["morir", "死ぬ"]), "died": Counter(["died"]), "war": Counter(["guerra"])}


def test_an_inflected_word_gets_every_form_of_its_lemmas_translation():
    forms = ["murió", "morir", "mueren", "guerras", "died", "casa"]
    assert inflected(DICTIONARY, ["died", "wars", "sang"], "en", forms, "es") == {
        "died": ["murió", "morir", "mueren"],
        "wars": ["guerras"],
        "sang": [],
    }


def test_without_a_lemmatiser_only_the_listed_form_counts():
    assert inflected(DICTIONARY, ["died"], "en", ["死ぬ", "死ん"], "ja") == {"died": ["死ぬ"]}


def test_clitics_and_other_spellings_of_a_translation_count():
    forms = ["بالزلزال", "زلازل", "إضراب", "اضراب", "مدينة"]
    dictionary = {"earthquake": Counter(["زلزال"]), "strike": Counter(["إضراب"])}
    assert inflected(dictionary, ["earthquakes", "strike"], "en", forms, "ar") == {
        "earthquakes": ["بالزلزال", "زلازل"],
        "strike": ["إضراب", "اضراب"],
    }
