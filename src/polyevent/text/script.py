"""What a language's writing system means for its models."""

from functools import cache

from polyevent.languages import base_language, simplifier

_UNSPACED = {"bo", "ja", "km", "lo", "lzh", "my", "th", "yue", "zh"}
_SIMPLIFIED = {"zh", "zh-cn", "zh-hans"}
_TRADITIONAL_REGIONS = {"tw", "hk", "mo"}


def fallback_codes(lang: str) -> list[str]:
    """The codes of the models that can serve a language, best first: `zh-tw`, `zh-hant`, `zh`."""
    base, *subtags = lang.split("-")
    scripts = [subtag for subtag in subtags if len(subtag) == 4]
    if base == "zh" and not scripts:
        scripts = ["hant" if _TRADITIONAL_REGIONS.intersection(subtags) else "hans"]
    return [lang, *(f"{base}-{script}" for script in scripts), base]


def unspaced(lang: str) -> bool:
    """Whether words are written with no space between them."""
    return base_language(lang) in _UNSPACED


def has_spaces_in_words(lang: str) -> bool:
    """Whether one word often holds a space."""
    return base_language(lang) == "vi"


def fold_script(text: str, lang: str) -> str:
    """`text` as the models see it: Chinese in simplified script. Offsets are unchanged."""
    return "".join(map(_simplified, text)) if lang in _SIMPLIFIED else text


@cache
def _simplified(character: str) -> str:
    converted = simplifier()(character) if character.isalpha() else character
    return converted if len(converted) == 1 else character
