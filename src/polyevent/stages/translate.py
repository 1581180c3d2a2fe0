"""The `translate` stage: the source corpus, with each word's candidates, label and arc."""

import logging

import pyarrow.compute as pc

from polyevent.corpora.parquet import read_documents
from polyevent.detectors.examples import Divider, examples_of
from polyevent.detectors.translated import candidates_by_word, translate
from polyevent.files import replacing
from polyevent.lexicon.candidate_table import CANDIDATES
from polyevent.lexicon.paths import table_path
from polyevent.params import Params
from polyevent.parsing.table import read_parses
from polyevent.stages import layout
from polyevent.stages.gate import Gate, between, not_empty, not_null, unique
from polyevent.tables import read_table, write_table

log = logging.getLogger(__name__)


def run(params: Params) -> None:
    source, parses = params.source, read_parses(layout.PARSED)
    parsed = [(d, parses.get((source, d.id), ())) for d in read_documents(layout.TRAIN) if d.lang == source]
    divider = Divider.learn(parsed)
    documents = [(document.id, examples_of(document, sentences, source, divider)) for document, sentences in parsed]
    gate = Gate("translate")
    with replacing(layout.TRANSLATED) as folder:
        for lang in params.targets:
            table = translate(
                documents, candidates_by_word(read_table(table_path(layout.CANDIDATES, lang), CANDIDATES))
            )
            frame = table.select(["doc_id", "sentence", "position", "word", "head"]).to_pandas()
            for column in ("candidates", "types"):
                frame[column] = pc.list_value_length(table[column]).to_numpy()
            name, triggers = str(table_path(layout.TRANSLATED, lang)), frame[frame["types"] > 0]
            gate.check(
                name,
                frame,
                not_null(*frame.columns),
                unique("doc_id", "sentence", "position", problem="a word is listed twice."),
                between("head", 0, None, "an arc is broken. Run the parse stage again."),
            )
            gate.check(
                f"{name}, trigger words with candidates",
                triggers[triggers["candidates"] > 0],
                not_empty(f"Check that the vectors for {source} cover its trigger words."),
            )
            gate.skipped[f"trigger words with no {lang} candidate, kept in {source}"] = int(
                (triggers["candidates"] == 0).sum()
            )
            write_table(table, table_path(folder, lang))
            log.info("%s: %s words, %s of them in triggers", lang, f"{len(frame):,}", f"{len(triggers):,}")
        gate.record()
