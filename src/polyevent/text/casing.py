"""Putting CAPITALS and Title Case into ordinary case. Offsets are unchanged."""

import re
from itertools import groupby

from polyevent.languages import base_language
from polyevent.text.spelling import DOTLESS

CAPITALISED_NOUNS = {"de", "lb"}
SHORT_WORD = 4  # letters: Title Case may leave words such as "with" alone
CAPITALS_RUN = 4  # words: fewer, inside an ordinary sentence, are acronyms
# The words that English Title Case leaves alone. Any other shows an ordinary sentence that is full of names.
MINOR_WORDS = re.compile(
    "a|an|the|and|but|n?or|for|so|yet|as|at|by|if|i[ns]|o[fn]|off|out|per|to|up|via|vs?|amid|from|into|near|onto|over"
    "|than|that|upon|with|are|be|its?|de|al|bin|v[ao]n|s|st|nd|rd|th|m|bn|k"
)

_CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
_MAY_BE_ODD = re.compile(rf"{_CAPITAL}(?:{_CAPITAL}{{3}}|(?:\S{{0,30}}+ (?:\S{{1,4}} ){{0,2}}\W?{_CAPITAL}){{2}})")
_SENTENCE_END = re.compile(r"[.!?:|\n](?:(?<=\n)\n*|[\"'”’»)]*\s+)")
# Most sentences have names, and are told from Title Case by three small words, of which the first is long.
_SMALL = f"[{''.join(filter(str.islower, map(chr, range(0x2000))))}]"
_ORDINARY = re.compile(rf" {_SMALL}{{{SHORT_WORD + 1}}}\S*+(?: \S++){{0,6}}? {_SMALL}\S*+(?: \S++){{0,6}}? {_SMALL}")
_CAPITALS_IN_A_ROW = re.compile(rf"{_CAPITAL}{_CAPITAL}[\W\d_]++{_CAPITAL}")
_WORD = re.compile(r"([^\W\d_]+(?:['’][^\W\d_]+)*)")


def ordinary_case(text: str, lang: str) -> str:
    if not _MAY_BE_ODD.search(text):
        return text
    has_capitals, parts, start, copied = _CAPITALS_IN_A_ROW.search(text), [], 0, 0
    for end in [*map(re.Match.end, _SENTENCE_END.finditer(text)), len(text)]:
        is_odd = (has_capitals and _CAPITALS_IN_A_ROW.search(text, start, end)) or not _ORDINARY.search(
            text, start, end
        )
        if is_odd and _MAY_BE_ODD.search(text, start, end):
            parts += [text[copied:start], _sentence(text[start:end], base_language(lang), end - start == len(text))]
            copied = end
        start = end
    return "".join(parts) + text[copied:] if parts else text


def _lower(word: str, lang: str) -> str:
    return (word.replace("I", "ı") if lang in DOTLESS else word).replace("İ", "i").lower()


def _sentence(sentence: str, lang: str, is_alone: bool) -> str:
    parts = _WORD.split(sentence)
    words = parts[1::2]
    capitals, small = sum(map(str.isupper, sentence)), sum(map(str.islower, sentence))
    is_cased = capitals + small >= 0.8 * sum(map(len, words))  # not Chinese around an acronym
    if not (words and is_cased):
        return sentence
    if capitals >= 4 * small and (is_alone or len(words) > 1 or capitals > 5):
        lowered = [_lower(word, lang) for word in words]
    elif _is_title(words, lang, sentence.rstrip().rstrip("\"'”’»)").endswith(".")):
        lowered = [word if len(word) > 1 and word.isupper() else _lower(word, lang) for word in words]
    else:
        lowered = []
        for is_upper, group in groupby(words, str.isupper):
            run = list(group)
            gaps = parts[2 * len(lowered) + 2 : 2 * (len(lowered) + len(run)) : 2]
            is_list = 2 * sum("," in gap for gap in gaps) > len(gaps)  # of acronyms
            is_phrase = is_upper and sum(len(word) > 1 for word in run) >= CAPITALS_RUN and max(map(len, run)) > 4
            lowered += [_lower(word, lang) for word in run] if is_phrase and not is_list else run
    lowered[0] = words[0][0] + lowered[0][1:]
    parts[1::2] = lowered
    return "".join(parts)


def _is_title(words: list[str], lang: str, has_full_stop: bool) -> bool:
    small = [word for word in words if word[0].islower()]
    capitalised = len(words) - len(small)
    if not small:
        return capitalised >= 3
    is_minor = all(map(MINOR_WORDS.fullmatch, small))
    if lang in CAPITALISED_NOUNS or max(map(len, small)) > SHORT_WORD or (lang == "en" and not is_minor):
        return capitalised >= 8 * len(small)
    return capitalised >= (5 if has_full_stop else 3) and capitalised >= 1.5 * len(small) and words[-1][0].isupper()
