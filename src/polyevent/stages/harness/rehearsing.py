"""What the `train` stage takes from the start model, beside its weights: labels for the text, and credits."""

from dataclasses import replace
from typing import Any

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors.loading import LoadOptions, open_model
from polyevent.detectors.neural.rehearsal import rehearse
from polyevent.detectors.neural.settings import Start
from polyevent.detectors.neural.training import TrainingData
from polyevent.params import Params
from polyevent.parsing.table import read_parses
from polyevent.scoring.gain import INHERITED
from polyevent.stages.harness import layout
from polyevent.stages.harness.model_labelled import model_labelled


def with_rehearsal(data: TrainingData, start: Start, params: Params) -> tuple[TrainingData, list[dict[str, Any]]]:
    """Also gives the entries for the card's data: the start model, and all that it was made from."""
    model, parses = open_model(start.folder, LoadOptions(params.device)), read_parses(layout.PARSED)
    labelled = {(document.lang, document.id) for document, _ in data.labelled + data.heldout}
    unlabelled = [
        (document, parses.get(key, ()))
        for document in read_documents(layout.TEXT)
        if (key := (document.lang or "", document.id)) not in labelled
    ]
    guessed = [(document, document.sentences or ()) for document in model_labelled()]
    rehearsal = rehearse(model, start.types, data.labelled, guessed, unlabelled, params.seed)
    credits = [{"role": "start model", "name": model.name}, *({INHERITED: model.name} | row for row in start.card.data)]
    return replace(data, start=start, rehearsal=rehearsal), credits
