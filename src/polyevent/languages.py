"""Facts about language codes and scripts."""

import re

# Thai, Lao, Myanmar, Khmer, kana and Han: the scripts that put no space between words.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U000323af]"
)


def base_language(lang: str) -> str:
    """`zh` for `zh-hant`."""
    return lang.partition("-")[0]
