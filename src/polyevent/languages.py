"""Facts about language codes and scripts."""

import functools
import re
from collections.abc import Callable

# Thai and Lao, Tibetan, Myanmar, Khmer, kana and Han: the scripts that put no space between words.
UNSPACED_RANGES = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]")

LANGUAGE_CODE = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{2,8})*)")
# langcodes would turn these into `fil` and `sr-Latn`, which dictionaries and parsers keep apart from them.
TWO_LETTER_CODES = {"tgl": "tl", "hbs": "sh"}
# Near enough that one's dictionary helps to read another.
CLOSE_RELATIVES = [("ba", "tt"), ("nd", "xh", "zu"), ("ndc", "sn"), ("nso", "st", "tn"), ("ny", "tum"), ("rn", "rw")]


def _hyphenated(name: str) -> str:
    return name.strip().replace("_", "-")


def language_code(name: str) -> str | None:
    """`name` in lower case and with hyphens, if it has the form of a code. `spa` stays `spa`."""
    code = _hyphenated(name).lower()
    return code if LANGUAGE_CODE.fullmatch(code) else None


@functools.lru_cache(maxsize=1024)
def normalise_language(name: str) -> str | None:
    """The lower-case code for a code or a name: `es` for `ES`, `spa`, `Spanish` or `español`. None if it is neither.

    A two-letter code is never exchanged for another, and a region or script is kept: `pt_BR` gives `pt-br`.
    """
    code = LANGUAGE_CODE.fullmatch(_hyphenated(name).lower())
    if code and len(code[1]) == 2:
        return code[0]
    if len(name.strip()) < 2:  # `E` is a language's name, but likelier a slip
        return None
    import langcodes

    if code:
        language = TWO_LETTER_CODES.get(code[1]) or langcodes.get(code[1]).prefer_macrolanguage().language
        return (language if language and len(language) == 2 else code[1]) + code[2]
    try:
        return str(langcodes.find(name).prefer_macrolanguage()).lower()
    except LookupError:
        return None


@functools.lru_cache(maxsize=1024)
def document_language(name: str | None) -> str | None:
    """As `normalise_language`, but `pt-BR` keeps its case, and an unknown name is kept for the tagger to refuse."""
    primary, hyphen, rest = _hyphenated(name or "").partition("-")
    written = primary.lower() + hyphen + rest
    code = normalise_language(name) if name and written else None
    return code if code and code != written.lower() else written or None


def base_language(lang: str) -> str:
    """`zh` for `zh-hant`."""
    return lang.partition("-")[0]


def close_relatives(lang: str) -> list[str]:
    return [other for group in CLOSE_RELATIVES if lang in group for other in group if other != lang]


@functools.cache
def simplifier() -> Callable[[str], str]:
    """Converts traditional Chinese to simplified."""
    import opencc

    return opencc.OpenCC("t2s").convert
