"""The one spelling under which text, dictionaries and vectors meet."""

import re
import unicodedata

from polyevent.languages import base_language, simplifier

HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
# Unicode's SpecialCasing gives these languages a dotless lower case of I.
DOTLESS = {"tr", "az"}


def simplified(form: str, lang: str | None) -> str:
    """Chinese in simplified script. Han characters of an unknown language count as Chinese."""
    if (lang is None or base_language(lang) == "zh") and HAN.search(form):
        return simplifier()(form.encode(errors="replace").decode())
    return form


def word_key(form: str, lang: str | None) -> str:
    """Lower case, composed, in one Chinese script, with `_` between words read as a space."""
    if not form.isascii():
        form = simplified(unicodedata.normalize("NFC", form).replace("İ", "i").replace("’", "'"), lang)
    if "I" in form and lang is not None and base_language(lang) in DOTLESS:
        form = form.replace("I", "ı")
    return (form.replace("_", " ").strip(" ") or form).lower()


def has_letters(word: str) -> bool:
    return any(map(str.isalpha, word))
