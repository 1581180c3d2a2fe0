"""Tagging a variant's gold data as the `score` stage does, but parsing it only once for all variants."""

import functools
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from polyevent.corpora.formats.tabular.parquet import read_documents, write_documents
from polyevent.detectors.loading import LoadOptions, open_model
from polyevent.detectors.maxent.model import add_translation_files
from polyevent.detectors.model_hash import SELECTOR
from polyevent.document import Document, Sentence
from polyevent.experiments import results
from polyevent.experiments.fingerprints import fingerprint_paths
from polyevent.io.files import atomic_output, read_json, write_json
from polyevent.io.fingerprints import fingerprint
from polyevent.io.tables import write_table
from polyevent.lexicon.translation.cache import using_cache
from polyevent.params import Params
from polyevent.parsing import Parser
from polyevent.parsing.table import read_parses, to_table
from polyevent.scoring.event_types import keep_types
from polyevent.stages.harness import layout

PARSES = Path(".polyevent/gold-parses")


class CachingParser:
    """Keeps each batch's parses on disk, and loads the parser only for a new batch."""

    def __init__(self, params: Params, load: Callable[[str], Parser], lang: str) -> None:
        self._load, self._lang = load, lang
        self._identity = [lang, params.parser_for(lang), fingerprint_paths(Path(), [layout.fingerprint_path("parse")])]

    def parse(self, documents: Sequence[Document]) -> list[tuple[Sentence, ...]]:
        key = fingerprint([self._identity, [(document.text, document.sentences) for document in documents]])
        path = PARSES / f"{key}.parquet"
        numbered = [Document(str(number), document.text, self._lang) for number, document in enumerate(documents)]
        if not path.exists():
            write_table(to_table(numbered, self._load(self._lang).parse(documents)), path)
        parses = read_parses(path)
        return [parses.get((self._lang, document.id), ()) for document in numbered]


@using_cache()
def run(params: Params, result: str, folder: str, split: str) -> None:
    model = open_model(folder, LoadOptions(trust_code=True))  # any code in it is this workspace's own
    add_translation_files(model, params)
    if hasattr(model, "parser"):
        model.parser = functools.cache(functools.partial(CachingParser, params, model.parser))
    documents, train = read_documents(layout.GOLD[split]), read_documents(layout.TRAIN)
    card = read_json(layout.GOLD_CARD)
    gold: list[Document] = []
    predicted: list[Document] = []
    languages: dict[str, Any] = {}
    for lang in params.scored_languages:
        if labelled := [document for document in documents if document.lang == lang]:
            gold += labelled
            predicted += keep_types(model.tag(labelled, trust_lang=True), card[lang].get("types"))
            learnt = [d for d in train if d.lang == lang] or [d for d in train if d.lang == params.source]
            counts = Counter(trigger.type for document in learnt for trigger in document.triggers or ())
            languages[lang] = {"note": card[lang].get("note"), "training": counts}
    with atomic_output(Path(result)) as scratch:
        write_documents(gold, scratch / results.GOLD)
        write_documents(predicted, scratch / results.PREDICTED)
        write_json({"note": model.card.training.get("note"), "languages": languages}, scratch / results.ABOUT)
        if (layout.ACCURATE / SELECTOR).exists():  # so that another experiment can measure it without training again
            shutil.copyfile(layout.ACCURATE / SELECTOR, scratch / SELECTOR)
