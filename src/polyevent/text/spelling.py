"""The one spelling under which text, dictionaries and vectors meet."""

import functools
import re
import unicodedata

from polyevent.languages import base_language, simplifier

HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
# Unicode's SpecialCasing gives these languages a dotless lower case of I.
DOTLESS = {"tr", "az"}
# Writers of these languages may mark vowels or stress, and mostly do not.
OPTIONAL_VOWELS = {"ar", "arz", "fa", "he", "ps", "ur"}
OPTIONAL_STRESS = {"be", "bg", "ru", "uk"}
STRESS = re.compile("(?<=[\u0400-\u04ff])\u0301")
TATWEEL, DIRECTION_MARKS = "\u0640", "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# Letters that people type for one another: alef with or without hamza, the forms of ya, kaf and ha, and Russian's yo.
_ARABIC_VARIANTS = str.maketrans("أإآٱىیکة", "ااااييكه")
VARIANTS = {**dict.fromkeys(OPTIONAL_VOWELS, _ARABIC_VARIANTS), "ru": str.maketrans("ё", "е")}
# Dictionaries of Arabic and Hebrew list roots, letter by letter. No text has them.
ROOT = re.compile("[\u05d0-\u06ff](?:[ \u05be-][\u05d0-\u06ff]){2,}")


@functools.cache
def _unvowelled() -> dict[int, str]:
    """Drops what Arabic and Hebrew script may do without, and gives digits and printed letter shapes one form."""
    marks = (code for code in range(0x0591, 0x06EE) if unicodedata.category(chr(code)) == "Mn")
    dropped = dict.fromkeys(
        {*marks, *map(ord, TATWEEL + DIRECTION_MARKS)} - {0x0653, 0x0654, 0x0655}, ""
    )  # hamza stays
    shapes = (*range(0xFB1D, 0xFDFC), *range(0xFE70, 0xFEFD))
    letters = {code: unicodedata.normalize("NFKC", chr(code)).translate(dropped).strip() for code in shapes}
    return dropped | letters | {zero + digit: str(digit) for zero in (0x0660, 0x06F0) for digit in range(10)}


def simplified(form: str, lang: str | None) -> str:
    """Chinese in simplified script, and no optional vowel or stress marks. An unknown language gets all of that."""
    code = lang and base_language(lang)
    if code in (None, "zh") and HAN.search(form):
        form = simplifier()(form.encode(errors="replace").decode())
    if code is None or code in OPTIONAL_VOWELS:
        form = form.translate(_unvowelled()) or form
    return STRESS.sub("", form) if code is None or code in OPTIONAL_STRESS else form


def word_key(form: str, lang: str | None) -> str:
    """Lower case, composed, `simplified`, with `_` between words read as a space."""
    if not form.isascii():
        form = simplified(unicodedata.normalize("NFC", form).replace("İ", "i").replace("’", "'"), lang)
    if "I" in form and lang is not None and base_language(lang) in DOTLESS:
        form = form.replace("I", "ı")
    return (form.replace("_", " ").strip(" ") or form).lower()


def loose_key(key: str, lang: str | None) -> str:
    """What a word's spellings have in common. Other words may share it, so it finds candidates and names no row."""
    variants = VARIANTS.get(base_language(lang or ""))
    return key.translate(variants) if variants else key


def has_letters(word: str) -> bool:
    return any(map(str.isalpha, word))


def is_translation(word: str, entry: str) -> bool:
    """Whether a dictionary's entry for a word could stand in translated text."""
    return entry != word and not ROOT.fullmatch(entry)
