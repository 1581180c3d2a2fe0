"""What the selector chose for each source word, over all of its uses."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


def count_choices(choices: pa.Table) -> pa.Table:
    """The uses of each language, word and translation, in lower case. A word's commonest translation comes first."""
    lowered = {name: pc.utf8_lower(choices[name]) for name in ("word", "translation")}
    keys = pa.table({"lang": choices["lang"], **lowered})
    counts = keys.group_by(keys.column_names, use_threads=False).aggregate([([], "count_all")])
    order = [("lang", "ascending"), ("word", "ascending"), ("count_all", "descending"), ("translation", "ascending")]
    return counts.sort_by(order).rename_columns({"count_all": "uses"})


def choices_with(choices: pa.Table, word: str) -> pa.Table:
    """The counts in which `word` is the source word or the translation."""
    lowered = pc.utf8_lower(pa.scalar(word.encode(errors="replace").decode()))
    source, translation = (pc.equal(pc.utf8_lower(choices[name]), lowered) for name in ("word", "translation"))
    return count_choices(choices.select(["lang", "word", "translation"]).filter(pc.or_(source, translation)))


def word_list(choices: pa.Table, translated: pa.Table, limit: int) -> dict[str, Any]:
    """Up to `limit` of one language's words, each as [word, translation, uses, translation, uses, …].

    Trigger words come first, then the most frequent.
    """
    in_triggers = translated["word"].filter(pc.greater(pc.list_value_length(translated["types"]), 0))
    trigger_words = set(pc.utf8_lower(in_triggers).to_pylist())
    counts = count_choices(choices)
    entries: dict[str, list[Any]] = {}
    for word, *choice in zip(*(counts[name].to_pylist() for name in ("word", "translation", "uses")), strict=True):
        entries.setdefault(word, [word]).extend(choice)
    ranked = sorted(entries.values(), key=lambda entry: (entry[0] not in trigger_words, -sum(entry[2::2])))
    return {"words": ranked[:limit], "vocabulary": len(ranked)}
