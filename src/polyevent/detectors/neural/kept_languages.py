"""A packaged model keeps the glossaries and word dividers of the model that it started from."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa

from polyevent.detectors.card import CARD, NetworkCard, read_card
from polyevent.detectors.neural import glossary
from polyevent.detectors.neural.settings import Start
from polyevent.io.files import read_json, write_json
from polyevent.io.tables import read_table, write_table
from polyevent.languages import base_language
from polyevent.lexicon.paths import table_path
from polyevent.text import recognising


def keep_languages(folder: Path, start: Start) -> None:
    card = read_card(folder, NetworkCard)
    plain = {"parser": "none", "threshold": card.language(card.source).threshold, "labelled_sentences": 0}
    for lang, language in start.card.languages.items():
        card.languages.setdefault(lang, language.model_copy(update=plain))
    for lang in start.card.glossaries.keys() - {card.source}:
        path, earlier = (table_path(model / glossary.FOLDER, lang) for model in (folder, start.folder))
        write_table(_merged(path if lang in card.glossaries else None, earlier, card.types, start), path)
        card.glossaries.setdefault(lang, start.card.glossaries[lang])
    card.glossaries = dict(sorted(card.glossaries.items()))
    card.vocabularies = start.card.vocabularies | card.vocabularies
    if start.card.known_languages:
        card.known_languages = sorted(
            {
                *start.card.known_languages,
                *card.known_languages,
                *map(base_language, card.languages.keys() | card.glossaries.keys()),
            }
        )
    earlier, path = (model / glossary.FOLDER / recognising.FILE for model in (start.folder, folder))
    if earlier.is_file() and not path.is_file():
        shutil.copyfile(earlier, path)
    changed = card.model_dump(include={"languages", "glossaries", "vocabularies", "known_languages"})
    write_json(read_json(folder / CARD) | changed, folder / CARD)


def _merged(path: Path | None, earlier: Path, types: list[str], start: Start) -> pa.Table:
    """The entries of both glossaries. The kept types' trigger rates are the earlier one's, which had more labels."""
    rows = {row["entry"]: row for row in read_table(path, glossary.GLOSSARY).to_pylist()} if path else {}
    for row in read_table(earlier, glossary.GLOSSARY).to_pylist():
        rates = dict(zip(start.card.types, row["events"], strict=True))
        merged = rows.setdefault(row["entry"], row | {"events": np.zeros(len(types))})
        merged["events"] = [
            rates[name] if name in start.types else rate for name, rate in zip(types, merged["events"], strict=True)
        ]
    return pa.Table.from_pylist(list(rows.values()), schema=glossary.GLOSSARY)
