"""The texts that a workspace has labels for."""

from collections import Counter
from collections.abc import Iterator

from polyevent.corpora.ingest.reviewed import read_reviewed
from polyevent.corpora.ingest.roles import read_roles
from polyevent.corpora.ingest.settings import IngestSettings, with_params_hints
from polyevent.errors import PolyeventError
from polyevent.params import PARAMS, load_params


def workspace_texts() -> Iterator[str]:
    """Each labelled text of the corpora in the current folder's `params.yaml`, even those not yet trained on."""
    params = load_params()
    settings = params.section("ingest", IngestSettings)
    for lang in dict.fromkeys([*settings.languages(params.source, params.targets), *settings.corpora]):
        corpus = settings.corpus_for(lang, lang == params.source, needs_labels=False).model_copy(
            update={"unlabelled": []}
        )
        try:
            parts = read_roles(corpus, lang, Counter())
        except PolyeventError as error:
            message = f"{PARAMS}: ingest.corpora.{lang}, read to leave out what is labelled: {error}"
            raise type(error)(with_params_hints(message)) from error
        yield from (document.text for part in parts for document in part.documents if document.triggers is not None)
    reviewed = read_reviewed(settings.reviewed, params.languages, Counter())
    yield from (document.text for part in reviewed for document in part.documents)
