"""The texts that a workspace has labels for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from polyevent.corpora.ingest.reviewed import read_reviewed
from polyevent.corpora.ingest.roles import Part, read_roles
from polyevent.corpora.ingest.settings import IngestSettings, with_params_hints
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.params import PARAMS, load_params


def workspace_texts() -> Iterator[str]:
    """Each labelled text of the corpora in the current folder's `params.yaml`, even those not yet trained on."""
    return (document.text for document in workspace_documents())


def workspace_documents() -> Iterator[Document]:
    """The same with their triggers. Gold ones have none, so that they cannot steer what is chosen."""
    for part in _parts():
        labelled = (document for document in part.documents if document.triggers is not None)
        yield from (replace(d, triggers=None) for d in labelled) if part.role in ("dev", "test") else labelled


def _parts() -> Iterator[Part]:
    params = load_params()
    settings = params.section("ingest", IngestSettings)
    for lang in dict.fromkeys([*settings.languages(params.source, params.targets), *settings.corpora]):
        corpus = settings.corpus_for(lang, lang == params.source, needs_labels=False).model_copy(
            update={"unlabelled": []}
        )
        try:
            yield from read_roles(corpus, lang, Counter())
        except PolyeventError as error:
            message = f"{PARAMS}: ingest.corpora.{lang}, read to leave out what is labelled: {error}"
            raise type(error)(with_params_hints(message)) from error
    yield from read_reviewed(settings.reviewed, params.languages, Counter())
