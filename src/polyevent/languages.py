"""Facts about language codes and scripts."""

import functools
import re
from collections.abc import Callable

# Thai and Lao, Tibetan, Myanmar, Khmer, kana and Han: the scripts that put no space between words.
UNSPACED_RANGES = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]")


def base_language(lang: str) -> str:
    """`zh` for `zh-hant`."""
    return lang.partition("-")[0]


@functools.cache
def simplifier() -> Callable[[str], str]:
    """Converts traditional Chinese to simplified."""
    import opencc

    return opencc.OpenCC("t2s").convert
