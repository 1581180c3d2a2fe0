"""Which published word lists serve a language, and how their entries are read.

`published_lists.tsv` gives the language codes of each Wiktionary and GATITOS list. Where a list mixes two scripts, it
has a row for each that is worth keeping.
"""

import csv
import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

from polyevent.io.files import open_text

LISTS = Path(__file__).with_name("published_lists.tsv")
# A note in brackets, which may be left open, or an explanation in English.
NOTE = re.compile(r"[(\[（][^)\]）]*[)\]）]?| which means .*| meaning .*")
ALTERNATIVES = re.compile(r"[,;/，、،؛]")
ENDING = re.compile(r"(?<=\w{4})/\w{1,2}\b")  # as in amigo/a
PUNCTUATION = ' .!?¡¿"“”«»।།။።؟'
MAX_EXTRA_WORDS = 3  # an entry that is longer than the English by more is a definition


@cache
def _lists_by_language() -> dict[str, list[tuple[str, str]]]:
    lists = defaultdict(list)
    with open_text(LISTS) as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            for lang in row["languages"].split():
                lists[lang].append((row["name"], row["script"]))
    return dict(lists)


def published_languages() -> list[str]:
    """The first code of each list."""
    with open_text(LISTS) as stream:
        return [code for row in csv.DictReader(stream, delimiter="\t") for code in row["languages"].split()[:1]]


def lists_for(publisher: str, lang: str) -> list[tuple[str, str]]:
    """The name of each list from English to `lang`, with the script to keep from it, if it has two.

    A region with no list gets its language's. A script with no list gets none.
    """
    language, *subtags = lang.split("-")
    scripts = [subtag for subtag in subtags if len(subtag) == 4 and subtag.isalpha()]
    for code in (lang, "-".join([language, *scripts])):
        if found := [entry for entry in _lists_by_language().get(code, ()) if entry[0].startswith(f"{publisher}/")]:
            return found
    return []


def in_script(text: str, script: str) -> bool:
    """`script` is as in the names of Unicode's letters, such as `CYRILLIC`."""
    return unicodedata.name(next(filter(str.isalpha, text), " "), "").startswith(script)


def read_gatitos(path: Path) -> list[tuple[str, str]]:
    """GATITOS's pairs, without the translators' notes and definitions, and with one pair for each alternative."""
    pairs = []
    with open_text(path) as stream:
        for line in stream:
            english, _, cell = line.strip().partition("\t")
            cell, length = ENDING.sub("", NOTE.sub("", cell)), len(english.split())
            for entry in ALTERNATIVES.split(cell) if length == 1 else [cell]:  # a phrase's comma is its own
                words = entry.strip(PUNCTUATION).split()
                if 0 < len(words) <= length + MAX_EXTRA_WORDS and not re.search(r"[/)\]）]", entry):
                    pairs.append((english, " ".join(words)))
    return pairs
