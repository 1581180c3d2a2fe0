"""The `parse` stage: sentences, tokens and trees for all the training text."""

import numpy as np
import pandas as pd
import pyarrow as pa

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.document import Document
from polyevent.io.tables import write_table
from polyevent.params import Params
from polyevent.shards.parsing import STORE, parse_corpus
from polyevent.shards.settings import ClusterSettings
from polyevent.shards.workers import Workers
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, equal, not_empty, not_null, one_of, unique

REMEDY = "With `parser: given`, mend the corpus's trees; otherwise choose another parser."


def run(params: Params) -> None:
    documents = read_documents(layout.TEXT)
    table = parse_corpus(documents, params, STORE, Workers(params.section("cluster", ClusterSettings)))
    gate = Gate("parse")
    gate.skipped["documents with no words"] = sum(not document.text.strip() for document in documents)
    check_tokens(gate, table, documents)
    gate.record()
    write_table(table, layout.PARSED)


def check_tokens(gate: Gate, table: pa.Table, documents: list[Document]) -> None:
    name, frame = str(layout.PARSED), table.drop_columns(["lemma", "upos", "deprel"]).to_pandas()
    gate.check(
        name,
        frame,
        not_empty(f"Check that the corpora in params.yaml hold text, which {layout.TEXT} lacks."),
        not_null(*frame.columns),
    )
    texts = {(document.lang, document.id): document.text for document in documents}
    places = zip(*(frame[column].tolist() for column in ("lang", "doc_id", "start", "end")), strict=True)
    frame["text"] = [_span(texts[lang, doc_id], start, end) for lang, doc_id, start, end in places]
    frame["in_order"] = (frame["start"] >= frame["end"].shift(fill_value=0)) | (
        (frame["sentence"] == 0) & (frame["position"] == 1)
    )
    frame["reaches_root"] = _reaches_root(frame)
    gate.check(
        name,
        frame,
        unique("lang", "doc_id", "sentence", "position", problem="a token is listed twice. Give each text its own id."),
        equal("form", "text", f"a token is empty, has space around it or lies outside its text. {REMEDY}"),
        one_of("in_order", [True], f"a token starts before the previous one ends. {REMEDY}"),
        one_of("reaches_root", [True], f"a tree is broken: a cycle, or a head outside the sentence. {REMEDY}"),
    )


def _span(text: str, start: int, end: int) -> str | None:
    return text[start:end].strip() if 0 <= start < end <= len(text) else None


def _reaches_root(frame: pd.DataFrame) -> np.ndarray:
    """Whether following heads from each token ends at a root. Each round doubles the distance followed."""
    position, head = frame["position"].to_numpy(), frame["head"].to_numpy()
    rows, sentence = np.arange(len(frame)), np.cumsum(position == 1)
    inside = (head > 0) & (head <= np.bincount(sentence)[sentence])
    above = np.where(inside, rows - position + head, rows)
    for _ in range(int(position.max()).bit_length()):
        above = above[above]
    return head[above] == 0
