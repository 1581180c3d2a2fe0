"""Aligning a word with whichever of its dictionary translations occurs in the translated sentence."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.stems import stemmer
from polyevent.text.script import unspaced
from polyevent.text.segment import segment
from polyevent.text.spelling import word_key


class _JoinedWords:
    """Words joined into one string, so that a phrase is found by one search."""

    def __init__(self, words: Sequence[str], gap: str) -> None:
        self.gap, self.text = gap, gap.join(["", *words, ""])
        self.starts = list(accumulate((len(word) + len(gap) for word in words), initial=0))

    def places(self, phrase: str) -> list[range]:
        sought = self.gap + phrase.replace(" ", self.gap) + self.gap
        if not phrase or sought not in self.text:
            return []
        starts = (found.start() for found in re.finditer(f"(?={re.escape(sought)})", self.text))
        size = len(sought) - len(self.gap)
        return [range(bisect_right(self.starts, at) - 1, bisect_left(self.starts, at + size)) for at in starts]


class TranslatedSentence:
    def __init__(self, words: Sequence[str], lang: str, lemmas: Sequence[str] = ()) -> None:
        # Korean joins its particles and endings to the word, so there too a translation may be part of one.
        gap = "" if unspaced(lang) or base_language(lang) == "ko" else " "
        keys = [word_key(word, lang) for word in words]
        lemma_keys = [word_key(lemma, lang) for lemma in lemmas]
        self._written = [_JoinedWords(keys, gap), *([_JoinedWords(lemma_keys, gap)] if lemmas else [])]
        self._stem = stemmer(lang)
        self._stems = _JoinedWords(list(map(self._stemmed, keys)), gap)

    @classmethod
    def of(cls, text: str, lang: str) -> "TranslatedSentence":
        words = [text[start:end] for spans in segment(text, lang) for start, end in spans]
        return cls(["".join(words)] if unspaced(lang) else words, lang)

    def _stemmed(self, phrase: str) -> str:
        return " ".join(map(self._stem, phrase.split())) if self._stem else ""

    def align(self, translations: Sequence[str]) -> tuple[str, list[range]] | None:
        """The first of the translations that occurs, and its places. A word as written wins over a shared stem."""
        for line in self._written:
            for translation in translations:
                if places := line.places(translation):
                    return translation, places
        for translation in translations:
            if places := self._stems.places(self._stemmed(translation)):
                return translation, places
        return None
