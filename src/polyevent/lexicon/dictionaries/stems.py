"""Word stems: ISRI's for Arabic, and Snowball's for the languages that have one."""

import functools
from collections.abc import Callable

from polyevent.languages import base_language

SNOWBALL = {
    "da": "danish", "de": "german", "en": "english", "es": "spanish", "fi": "finnish", "fr": "french",
    "hu": "hungarian", "it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sv": "swedish",
}  # fmt: skip
CACHED_WORDS = 1 << 18


@functools.cache
def stemmer(lang: str) -> Callable[[str], str] | None:
    lang = base_language(lang)
    if lang != "ar" and lang not in SNOWBALL:
        return None
    from nltk.stem import ISRIStemmer, SnowballStemmer

    return functools.lru_cache(CACHED_WORDS)((ISRIStemmer() if lang == "ar" else SnowballStemmer(SNOWBALL[lang])).stem)
