"""A packaged model keeps the glossaries and word dividers of the model that it started from."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyevent.detectors.card import CARD, NetworkCard, read_card
from polyevent.detectors.neural import glossary
from polyevent.detectors.neural.settings import Start
from polyevent.detectors.neural.trigger_rates import GLOSSARY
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
    table = read_table(earlier, GLOSSARY)
    rates, kept = np.zeros((len(table), len(types)), np.float32), [types.index(name) for name in start.types]
    rates[:, kept] = _rates(table)[:, [start.card.types.index(name) for name in start.types]]
    if path:
        later = read_table(path, GLOSSARY)
        rows = pc.index_in(later["entry"], table["entry"]).fill_null(-1).to_numpy()
        later_rates, is_shared = _rates(later), rows >= 0
        later_rates[np.ix_(is_shared, kept)] = rates[np.ix_(rows[is_shared], kept)]
        rest = np.setdiff1d(np.arange(len(table)), rows)
        table, rates = pa.concat_tables([later, table.take(rest)]), np.vstack([later_rates, rates[rest]])
    events = pa.FixedSizeListArray.from_arrays(rates.ravel(), len(types)).cast(table["events"].type)
    return table.set_column(table.column_names.index("events"), table.field("events"), events)


def _rates(table: pa.Table) -> np.ndarray:
    return pc.list_flatten(table["events"]).to_numpy().reshape(len(table), -1).copy()
