"""Which words a saved model may list. A rare word of the user's text may be a name or an id number."""

import functools

from polyevent.languages import base_language
from polyevent.text.spelling import word_key

MIN_COUNT = 10  # occurrences in the user's text, below which a word is rare
COMMON_WORDS = 10_000


@functools.cache
def common_words(lang: str, count: int = COMMON_WORDS) -> tuple[str, ...]:
    """The keys of the language's most frequent words in wordfreq's public list, if it has one."""
    import wordfreq

    if not count or base_language(lang) not in wordfreq.available_languages():
        return ()
    return tuple(word_key(word, lang) for word in wordfreq.top_n_list(base_language(lang), count))
