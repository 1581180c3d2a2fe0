"""Halves of a UTF-16 pair, which JSON and damaged files can put into a string."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """`text` with a stand-in for each lone surrogate, which compiled libraries refuse. Offsets are unchanged."""
    try:
        text.encode()  # many times quicker than a search
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
