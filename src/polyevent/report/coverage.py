"""How many of the source's trigger words a dictionary translates."""

from collections import Counter, defaultdict
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from polyevent.lexicon.dictionaries.merging import Dictionary
from polyevent.text.spelling import has_letters, is_translation, word_key

MISSING_SHOWN = 50


class MissingWord(NamedTuple):
    word: str
    uses: int
    type: str  # its commonest
    candidates: list[str]  # what the vectors offer in the dictionary's place


class Coverage(NamedTuple):
    uses: int
    covered_uses: int
    words: int
    covered_words: int
    missing: list[MissingWord]  # the most frequent


def trigger_coverage(translated: pa.Table, dictionary: Dictionary, source: str) -> Coverage:
    """A word paired only with itself counts as missing, as it does in the `align` stage's coverage."""
    rows = translated.select(["word", "types", "candidates"]).filter(pc.list_value_length(pc.field("types")) > 0)
    uses: Counter[str] = Counter()
    types: defaultdict[str, Counter[str]] = defaultdict(Counter)
    candidates = {}
    for row in rows.to_pylist():
        if has_letters(word := word_key(row["word"], source)):
            uses[word] += 1
            types[word].update(row["types"])
            candidates[word] = row["candidates"]
    missing = [
        MissingWord(word, count, types[word].most_common(1)[0][0], candidates[word])
        for word, count in uses.most_common()
        if not any(is_translation(word, entry) for entry in dictionary.get(word, ()))
    ]
    covered = uses.total() - sum(each.uses for each in missing)
    return Coverage(uses.total(), covered, len(uses), len(uses) - len(missing), missing[:MISSING_SHOWN])
