"""Which language a model reads a text in, from what the record states and what the identifier finds."""

import functools
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from polyevent.languages import LANGUAGE_CODE, base_language, normalise_language
from polyevent.text.identifying import identifier
from polyevent.text.recognising import Recogniser
from polyevent.text.script import fallback_codes

UNDETERMINED = "und"
# How many times likelier another language must be, to be chosen over...
OVER_STATED = 60  # the stated one, or for a short text the only target
OVER_LEARNT = 20  # the model's, when the text would then go untagged
OVER_READABLE = 3  # the model's, when it reads any language
SURE, LIKELY = 0.9, 0.5
PIECE = 64  # characters: enough to bear out a stated language
PARTLY = 0.25  # of a text's pieces
LISTED_OVER_SURE, LISTED_OVER_UNSURE = 0.33, 0.22  # the share of a text's letters that are in a dictionary's words
PUNCTUATION = '.,;:!?"“”«»()።፣،؟'
SHORT_TEXT = 40  # bytes of letters
FEWEST_LETTERS = 15  # bytes of them: a name or two says little about the language

# The identifier confuses these, or knows only some of them.
RELATIVES = [
    {"bs", "cnr", "hr", "sh", "sr"},
    {"id", "ms"},
    {"nb", "nn", "no"},
    {"lzh", "wuu", "yue", "zh"},
    {"acm", "aeb", "apc", "ar", "ary", "arz", "mey", "shi"},
    {"nso", "st", "tn"},
    {"nd", "nr", "ss", "xh", "zu"},
    {"fil", "tl"},
    {"am", "ti"},
    {"bo", "dz"},
    {"ckb", "sdh"},
    {"kmr", "ku"},
    {"fa", "prs"},
]
# Text in a language that the identifier does not know is often surely a neighbour's, but seldom surely one of these.
DISTINCT = {"ar", "de", "en", "es", "fr", "it", "ja", "ko", "pl", "pt", "ru", "tr", "vi", "zh"}


class ChosenLanguage(NamedTuple):
    lang: str  # for the record
    served: str | None  # as the model names it. None: the model did not learn it


@functools.lru_cache(maxsize=1024)
def language_code(name: str | None) -> str | None:
    """None for what names no language, such as `unknown`, `und` or `xx`."""
    code = normalise_language(name) if name else None
    if not (code and LANGUAGE_CODE.fullmatch(code)) or base_language(code) in (UNDETERMINED, "mis", "mul", "zxx"):
        return None
    if len(base_language(code)) == 3 and "qaa" <= base_language(code) <= "qtz":  # private use, as for tweets of links
        return None
    import langcodes

    return code if langcodes.tag_is_valid(base_language(code)) else None


def _relatives(lang: str) -> set[str]:
    return next((group for group in RELATIVES if base_language(lang) in group), {base_language(lang)})


def _without_names(text: str) -> str | None:
    """The other words of a text that is mostly names, unless they are only the short ones of Title Case."""
    words = text[:1000].split()
    rest = [word for word in words if not word[0].isupper()]
    is_mostly_names = len(words) - len(rest) >= 2 and 2 * len("".join(rest)) < len("".join(words))
    return " ".join(rest) if is_mostly_names and any(len(word) > 4 for word in rest) else None


def _may_be_japanese(text: str) -> bool:
    """A headline in kanji alone, which the identifier takes for Chinese."""
    is_headline = len(text) <= 30 and set(text).isdisjoint("。，的了是在")
    return is_headline and text.encode("cp932", "ignore").decode("cp932") == text


class LanguageChooser:
    """For one model. `languages` starts with its source, and `default` is the language of texts that say too little.

    `glossed` are the languages that it has glossaries for. `vocabularies` and `recogniser` are for those that
    the identifier does not know.
    """

    def __init__(
        self,
        languages: Sequence[str],
        default: str,
        reads_any: bool,
        vocabularies: Mapping[str, Sequence[str]] = {},
        glossed: Container[str] = (),
        recogniser: Recogniser | None = None,
    ) -> None:
        self._glossed, self._recogniser = glossed, recogniser
        self._vocabularies = {lang: frozenset(words) for lang, words in vocabularies.items()}
        self.languages, self.default, self.reads_any = languages, default, reads_any
        self._has_one_target = default != languages[0] or len(languages) == 1
        self.served = functools.lru_cache(maxsize=1024)(self._served)
        self._columns = functools.lru_cache(maxsize=1024)(self._columns_of)

    def _served(self, lang: str | None) -> str | None:
        """The model's language for a code or name such as `ES`, `es-MX` or `Spanish`."""
        if not lang or lang in self.languages:
            return lang or None
        code = normalise_language(lang) or lang
        known = {normalise_language(name) or name: name for name in self.languages}
        if glossed := next((other for other in fallback_codes(code) if other in self._glossed), None):
            known.setdefault(glossed, glossed)
        related = (other for other in known if base_language(other) == base_language(code))
        served = next((known[other] for other in (*fallback_codes(code), *related) if other in known), None)
        return served or (language_code(lang) if self.reads_any else None)

    def choose(
        self, texts: Sequence[str], stated: Sequence[str | None], trusting: bool = False
    ) -> list[ChosenLanguage]:
        """A model that reads any language takes a stated one on trust, since a wrong one does it little harm."""
        stated = [lang if self.served(lang) or language_code(lang) else None for lang in stated]
        choices = [ChosenLanguage(lang or self.default, self.served(lang or self.default)) for lang in stated]
        doubtful = [n for n, lang in enumerate(stated) if not (lang and (trusting or self.reads_any))]
        confirmed = self._confirmed(
            {n: (texts[n], lang) for n in doubtful if stated[n] and (lang := choices[n].served)}
        )
        if not (doubtful := [n for n in doubtful if n not in confirmed]):
            return choices
        probabilities = identifier().probabilities([texts[n] for n in doubtful])
        for n, row, best in zip(doubtful, probabilities, probabilities.argmax(axis=1).tolist(), strict=True):
            found = identifier().languages[best]
            if not stated[n] and (listed := self._by_dictionary(texts[n], found, row)):
                choices[n] = ChosenLanguage(listed, listed)
            elif found != choices[n].served:
                choices[n] = self._weighed(texts[n], stated[n], found, row.tolist()) or choices[n]
                if not choices[n].served and (served := self.served(stated[n])) and self._is_partly(texts[n], served):
                    choices[n] = ChosenLanguage(stated[n] or served, served)
                elif not choices[n].served and (rest := _without_names(texts[n])):
                    (second,) = self.choose([rest], [stated[n]])
                    choices[n] = second if second.served else choices[n]
        return choices

    def _confirmed(self, stated: dict[int, tuple[str, str]]) -> set[int]:
        """The numbers of the texts whose middle is surely in their stated language. Most need no longer look."""
        middles = {n: text[(len(text) - PIECE) // 2 :][:PIECE] for n, (text, _) in stated.items() if len(text) > PIECE}
        if not middles:
            return set()
        probabilities = identifier().probabilities(list(middles.values()))
        found = zip(middles, probabilities.argmax(axis=1).tolist(), probabilities.max(axis=1).tolist(), strict=True)
        return {n for n, best, highest in found if highest > LIKELY and best in self._columns(stated[n][1])}

    def _is_partly(self, text: str, lang: str) -> bool:
        """Whether much of a text is in the language, though names or quotations in another outweigh it."""
        if len(text) < 3 * PIECE:
            return False
        starts = range(0, len(text) - PIECE, max(PIECE // 2, len(text) // 20))
        probabilities = identifier().probabilities([text[start : start + PIECE] for start in starts])
        return bool((probabilities[:, self._columns(lang)].sum(axis=1) > LIKELY).mean() >= PARTLY)

    def _by_dictionary(self, text: str, found: str, row: np.ndarray) -> str | None:
        """The language whose dictionary best fits the text, if that outweighs what the identifier found."""
        if not (self._vocabularies or self._recogniser):
            return None
        if (probability := row[self._columns(found)].sum()) > SURE and found in DISTINCT:
            return None
        recognised = self._recogniser(text, found, row.max()) if self._recogniser else None
        if not self._vocabularies:
            return recognised
        words = [word.strip(PUNCTUATION) for word in text[:1000].lower().split()]
        listed = {lang: [word for word in words if word in known] for lang, known in self._vocabularies.items()}
        lang = max(listed, key=lambda lang: len("".join(listed[lang])))
        needed = LISTED_OVER_SURE if probability > SURE and found not in _relatives(lang) else LISTED_OVER_UNSURE
        is_enough = len(set(listed[lang])) >= 3 and len("".join(listed[lang])) > needed * len("".join(words))
        return lang if is_enough else recognised

    def _weighed(self, text: str, stated: str | None, found: str, row: list[float]) -> ChosenLanguage | None:
        """None keeps the stated language, or else the default."""
        letters = len("".join(filter(str.isalpha, text[:1000])).encode())
        expected, highest = stated or self.default, max(row)
        caution = 5 if letters < FEWEST_LETTERS else 1
        is_presumed = stated or (self._has_one_target and letters < SHORT_TEXT)
        if not letters:
            return None
        if found == "zh" and not self.served(found) and self.served(stated or "ja") == "ja" and _may_be_japanese(text):
            return ChosenLanguage(stated or "ja", "ja")

        def likelihood(lang: str) -> float:
            return max((row[column] for column in self._columns(lang)), default=0)

        if base_language(expected) not in identifier().languages and (stated or self._has_one_target):
            is_other = found in DISTINCT and found not in _relatives(expected) and highest > SURE
            if not is_other and (stated or found not in self.languages):
                return None
        elif is_presumed and highest < OVER_STATED * caution * likelihood(expected):
            return None
        learnt = max([self.default, *self.languages], key=lambda lang: (base_language(lang) == found, likelihood(lang)))
        margin = OVER_READABLE if self.reads_any else OVER_LEARNT
        if highest < margin * caution * likelihood(learnt):
            return ChosenLanguage(learnt, learnt)
        return ChosenLanguage(found, self.served(found))

    @staticmethod
    def _columns_of(lang: str) -> list[int]:
        relatives = _relatives(lang)
        return [column for column, known in enumerate(identifier().languages) if known in relatives]
