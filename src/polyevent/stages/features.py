"""The `features` stage: every feature of every word of the training text. Training chooses among them."""

import itertools
import logging
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polyevent import corpora
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors.examples import Parsed
from polyevent.detectors.maxent.entities import TASK
from polyevent.detectors.maxent.extraction import ENTITIES, Extractor, FeatureSet
from polyevent.detectors.maxent.settings import FeatureSettings, LexiconSettings
from polyevent.detectors.passage_stream import BATCH_DOCUMENTS
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import write_json
from polyevent.io.tables import write_table
from polyevent.lexicon.translation.cache import using_cache
from polyevent.lexicon.translation.sentences import UntranslatedError
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.params import Params
from polyevent.parsing.table import read_parses
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_empty, not_null, unique
from polyevent.stages.harness.outputs import output_folder

log = logging.getLogger(__name__)


def run(params: Params) -> None:
    lexicon, sources = params.section("lexicon", LexiconSettings), params.section("translate", TranslateSettings)
    features = FeatureSet(
        base=True,
        entities=params.section("features", FeatureSettings).entities,
        resources=lexicon.resources,
        languages={lang: sources.sentences.get(lang) for lang in lexicon.languages},
    )
    parses = read_parses(layout.PARSED)
    documents = [*read_documents(layout.TRAIN), *read_documents(layout.HELDOUT)]
    parsed = [(document, parses.get((params.source, document.id), ())) for document in documents]
    with output_folder(layout.FEATURES) as folder, using_cache():
        extractor = Extractor(features, params.source, layout.LEXICON, folder, params.device)
        for translator in extractor.translators.values():
            translator.gather()
        if features.entities:
            from polyevent.encoders.pretrained import copy_model

            copy_model(features.entities, TASK, folder / ENTITIES)
        table = _extract(extractor, parsed)
        check_features(table, features)
        write_table(table, folder / layout.FEATURE_TABLE)
        write_json(features.to_json(), folder / layout.FEATURE_SET)
    log.info("%s words. %s", f"{len(table):,}", features.note() or "")


def _extract(extractor: Extractor, parsed: Sequence[Parsed]) -> pa.Table:
    tables, missing = [], dict[str, list[str]]()
    for start in range(0, len(parsed), BATCH_DOCUMENTS):
        try:
            tables.append(extractor.extract(parsed[start : start + BATCH_DOCUMENTS]))
        except UntranslatedError as error:
            missing.setdefault(error.lang, []).extend(error.sentences)
    for lang, sentences in missing.items():
        rows = (Document(str(n), text, fields={"translation": ""}) for n, text in enumerate(sentences, 1))
        # An earlier list is never replaced, since the user may have begun to fill it in.
        names = (f"untranslated.{lang}{f'.{number}' if number > 1 else ''}.csv" for number in itertools.count(1))
        path = next(layout.REPORTS / name for name in names if not (layout.REPORTS / name).exists())
        corpora.write(rows, path)
        lack = UntranslatedError(lang, extractor.translators[lang].settings.path, sentences)
        raise PolyeventError(f"{lack} They are listed in {path}.")
    return pa.concat_tables(tables)


def check_features(table: pa.Table, features: FeatureSet) -> None:
    gate, name = Gate("features"), str(layout.FEATURES / layout.FEATURE_TABLE)
    frame = table.select(["doc_id", "start", "word"]).to_pandas()
    gate.check(
        name,
        frame,
        not_empty("Check that the labelled documents hold words."),
        not_null(*frame.columns),
        unique("doc_id", "start", problem="a word is listed twice. Run the parse stage again."),
    )
    having = {column: int((pc.list_value_length(table[column]).to_numpy() > 0).sum()) for column in features.columns}
    gate.check(
        f"{name}, words with features",
        pd.DataFrame(having.items(), columns=["group", "words"]),
        between("words", 1, None, "no word has a feature of this group. Check that its lexicon is for the source."),
    )
    gate.skipped.update({f"words with no {column} feature": len(table) - count for column, count in having.items()})
    gate.record()
