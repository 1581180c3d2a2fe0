"""The `expand` stage's sentences, for the stages that learn from them."""

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json
from polyevent.stages.harness import layout


def model_labelled() -> list[Document]:
    """In the source language, each with its trees. There are none if labels are ample."""
    if not read_json(layout.CORPUS_CARD).get("scarce_types"):
        return []
    if not layout.MODEL_LABELLED.exists():
        raise PolyeventError(
            f"{layout.MODEL_LABELLED}: not found, and labels are few. Run the expand stage. "
            "If dvc.yaml lacks that stage, run `polyevent init . --upgrade` first."
        )
    return read_documents(layout.MODEL_LABELLED)
