"""Burmese in the Zawgyi encoding, which gives Myanmar's code points other meanings and stores them in visual order."""

import functools
import re
from collections.abc import Callable, Iterator

from polyevent.text.rewritten import Replacement
from polyevent.text.transliteration import transliterate

MYANMAR = "\u1000-\u109f"
SURE = 0.95  # the detector's probability, from which text is converted

# A paragraph's Myanmar text, since one post may give the same news in both encodings.
_STRETCH = re.compile(f"[{MYANMAR}](?:[^\n]*[{MYANMAR}])?")
# What is written before a consonant, the consonant, its marks, and any final consonant, which has the mark U+1039.
_BEFORE, _BASE = (
    "\u1031\u103b\u107e-\u1084",
    "\u1000-\u102a\u1040-\u104f\u106a\u106b\u106e\u106f\u1086\u108f-\u1092\u1097",
)
_MARK = f"(?![{_BEFORE}{_BASE}])[{MYANMAR}]"
_SYLLABLE = re.compile(
    f"[{_BEFORE}]{{0,4}}(?:[\u1040-\u1049]{{1,40}}|[{MYANMAR}])(?:{_MARK}|[{_BASE}][\u1037\u1094\u1095]?\u1039){{0,20}}"
)
_NUMBER = re.compile("(?<![\u1000-\u103f])[\u1040-\u1049]+")  # inside a word, zero is typed for the letter wa


def zawgyi_syllables(text: str) -> Iterator[Replacement]:
    """Each Zawgyi syllable in Unicode. Characters move only within a syllable, so words keep exact offsets."""
    for stretch in _STRETCH.finditer(text):
        if _detector()(stretch[0][:2000]) >= SURE:
            for syllable in _SYLLABLE.finditer(text, *stretch.span()):
                if not _NUMBER.fullmatch(text, *syllable.span()):
                    yield *syllable.span(), _in_unicode(syllable[0])


@functools.cache
def _detector() -> Callable[[str], float]:
    from myanmartools import ZawgyiDetector

    return ZawgyiDetector().get_zawgyi_probability


@functools.lru_cache(maxsize=1 << 14)
def _in_unicode(syllable: str) -> str:
    return transliterate(syllable, "Zawgyi-my")
