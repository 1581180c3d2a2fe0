"""Which words a saved model may list. A rare word of the user's text may be a name or an id number."""

import functools

from polyevent.languages import base_language
from polyevent.text.spelling import word_key

MIN_COUNT = 10  # occurrences in the user's text, below which a word is rare
COMMON_WORDS = 10_000
WORDFREQ_CODES = {"tl": "fil", "no": "nb", "hr": "sh", "bs": "sh"}


@functools.cache
def common_words(lang: str, count: int = COMMON_WORDS) -> tuple[str, ...]:
    """The keys of the language's most frequent words in wordfreq's public list, if it has one."""
    import wordfreq

    code = WORDFREQ_CODES.get(base_language(lang), base_language(lang))
    if not count or code not in wordfreq.available_languages():
        return ()
    return tuple(word_key(word, lang) for word in wordfreq.top_n_list(code, count))
