"""Three English lexicons: NOMLEX, Brown clusters and WordNet."""

import importlib.util
import re
from pathlib import Path

from polyevent.detectors.maxent.resources.databases import WORDNET
from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.io.files import open_text, read_json

NOMLEX = "nomlex/NOMLEX-2001.txt.gz"
BROWN_PACKAGE = "spacy-lookups-data==1.0.5"
BROWN_LICENCE = "Brown clusters from spacy-lookups-data (Explosion): MIT"
PARTS_OF_SPEECH = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
SENSES = 2  # of a word: its most frequent
DEPTH = 2  # levels of hypernyms

Entries = dict[str, list[str]]


def nominalised_verbs() -> Entries:
    """Each noun's verbs."""
    path = downloads.fetch(NOMLEX)
    with open_text(path) as stream:
        entries = re.split(r"^\(", stream.read(), flags=re.MULTILINE)
    verbs: Entries = {}
    for entry in entries:
        noun, verb = (re.search(rf':{key}\s+"([^"]+)"', entry) for key in ("ORTH", "VERB"))
        if noun and verb and verb[1] not in verbs.setdefault(noun[1].lower(), []):
            verbs[noun[1].lower()].append(verb[1])
    if not verbs:
        raise PolyeventError(f"{path}: holds no entry with :ORTH and :VERB. Get NOMLEX again.")
    return verbs


def brown_file() -> Path:
    package = importlib.util.find_spec("spacy_lookups_data")
    if not (package and package.origin):
        raise PolyeventError(
            f"the Brown clusters are not installed. Run `pip install {BROWN_PACKAGE}`, "
            "or remove brown from lexicon.resources."
        )
    return Path(package.origin).with_name("data") / "en_lexeme_cluster.json.gz"


def brown_clusters() -> Entries:
    """Each word's path from the root of the tree, less any final zeros. spaCy keeps it backwards, as a number."""
    return {word: [f"{number:b}"[::-1]] for word, number in read_json(brown_file()).items() if number}


def _rows(member: str) -> list[list[str]]:
    """A WordNet file's fields, without the licence, whose lines are indented, and without glosses."""
    return [line.partition("|")[0].split() for line in WORDNET.read(member).splitlines() if line[:1].strip()]


def wordnet() -> tuple[Entries, Entries]:
    """The synonyms and the hypernyms of each single word, under keys such as `NOUN war`.

    A hypernym is named for its first word and that word's sense, as `military_action.1`.
    """
    synonyms: Entries = {}
    hypernyms: Entries = {}
    for upos, part in PARTS_OF_SPEECH.items():
        try:
            senses = {row[0]: row[-int(row[2]) :] for row in _rows(f"index.{part}")}
            words, parents = {}, {}
            for row in _rows(f"data.{part}"):
                stop = 4 + 2 * int(row[3], 16)
                words[row[0]] = [word.partition("(")[0].lower() for word in row[4:stop:2]]
                parents[row[0]] = [
                    row[at + 1] for at in range(stop + 1, stop + 4 * int(row[stop]), 4) if "@" in row[at]
                ]
            names = {
                synset: f"{members[0]}.{senses[members[0]].index(synset) + 1}" for synset, members in words.items()
            }
            for word in (word for word in senses if "_" not in word):
                level = found = senses[word][:SENSES]
                synonyms[f"{upos} {word}"] = list(dict.fromkeys(other for synset in level for other in words[synset]))
                for _ in range(DEPTH):
                    level = [parent for synset in level for parent in parents[synset]]
                    found = found + level
                hypernyms[f"{upos} {word}"] = list(dict.fromkeys(names[synset] for synset in found))
        except (LookupError, ValueError) as error:
            raise PolyeventError(f"WordNet's {part} files are damaged ({error!r}). Get {WORDNET.url}.") from error
    return synonyms, hypernyms
