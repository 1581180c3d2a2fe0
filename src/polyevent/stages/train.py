"""The `train` stage: co-trains the selector and the detector, and saves the model and the selector's choices."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from polyevent.compute.devices import choose_device
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.corpora.ingest.roles import report_skipped
from polyevent.corpora.supervision import supervision_of
from polyevent.detectors.examples import with_parses
from polyevent.detectors.neural.settings import EncoderSettings, TrainSettings
from polyevent.detectors.neural.torch_storage import save_model, save_selector
from polyevent.detectors.neural.training import TrainingData, selector_weights, train
from polyevent.detectors.neural.translated import TRANSLATED, choices_table, translated_examples
from polyevent.detectors.thresholds import without_thresholds
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json, write_json
from polyevent.io.fingerprints import fingerprint, fingerprint_files
from polyevent.io.tables import read_table, write_table
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.credits import with_credits
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.methods import METHODS
from polyevent.params import Params
from polyevent.parsing import load_parser
from polyevent.parsing.table import read_parses
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_empty, not_null
from polyevent.stages.harness.model_archive import write_archive
from polyevent.stages.harness.model_labelled import model_labelled
from polyevent.stages.harness.rehearsing import with_rehearsal
from polyevent.stages.harness.start_model import start_of, train_settings


def run(params: Params) -> None:
    settings, device = train_settings(params), choose_device(params.device)
    tables = {lang: read_table(table_path(layout.TRANSLATED, lang), TRANSLATED) for lang in params.targets}
    for lang, table in tables.items():
        if METHODS[params.method].needs_translations and not len(table["candidates"].combine_chunks().flatten()):
            raise PolyeventError(
                f"params.yaml: no word has a translation into {lang}, and {params.method} cannot learn without. "
                f"Add align.dictionaries.{params.source}-{lang}: [FILE], or use method: encoder."
            )
    data = read_data(params, tables)
    data, inherited = with_rehearsal(data, start, params) if (start := start_of(params)) else (data, [])
    space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, params.source, device)
    trained = train(
        data,
        space,
        settings,
        params.method,
        lambda lang: load_parser(params.parser_for(lang), lang, params.device),
        seed=params.seed,
        device=device,
        checkpoint=_checkpoint(params, settings),
    )
    trained.model.card.data = _provenance(params, settings, space) + inherited
    choices = pa.concat_tables(
        choices_table(table, lang, selector_weights(trained.selector, data.translated[lang], space))
        for lang, table in tables.items()
    )
    gate = Gate("train")
    reason = "arguments outside their trigger's sentence"
    report_skipped(gate.skipped, reason, trained.outside_arguments, "train", "A model finds only those inside it.")
    gate.check(
        "training curve",
        pd.DataFrame(trained.history),
        between("loss", 0, 1e6, "training diverged. Lower learning_rate."),
    )
    words = choices.select(["lang", "doc_id", "word", "translation"]).to_pandas()
    gate.check(str(layout.CHOICES), words, not_empty("Run the translate stage again."), not_null(*words.columns))
    gate.record()
    with write_archive(layout.TRAINED["accurate"]) as folder:
        save_model(trained.model, folder, settings.detector_file)
        save_selector(trained.selector, folder)
    write_table(choices, layout.CHOICES)
    write_json(trained.history, layout.REPORTS / "training.json")
    shutil.rmtree(layout.CHECKPOINTS)


def read_data(params: Params, tables: dict[str, pa.Table]) -> TrainingData:
    parses = read_parses(layout.PARSED)
    labelled = read_documents(layout.TRAIN)
    supervision = {d.id: supervision_of(d) for d in labelled + model_labelled() if d.lang == params.source}
    # A table of translated sentences holds the target's own words.
    sentences = params.section("translate", TranslateSettings).sentences
    return TrainingData(
        source=params.source,
        types=read_json(layout.CORPUS_CARD)["types"],
        translated={
            lang: translated_examples(table, lang if lang in sentences else params.source, lang, supervision)
            for lang, table in tables.items()
        },
        labelled=with_parses(labelled, parses),
        heldout=with_parses(read_documents(layout.HELDOUT), parses),
    )


def _checkpoint(params: Params, settings: TrainSettings) -> Path:
    """A file named for the settings, data and code, so that only the same training is resumed."""
    files = [layout.TRAIN, layout.HELDOUT, layout.PARSED, layout.CORPUS_CARD, layout.fingerprint_path("train")]
    files += filter(Path.exists, [layout.MODEL_LABELLED])
    for folder in (layout.VECTORS, layout.ALIGNMENT, layout.TRANSLATED):
        files += sorted(folder.rglob("*"))
    folder = layout.CHECKPOINTS / fingerprint(
        [
            params.seed,
            params.method,
            params.languages,
            without_thresholds(settings.model_dump()),
            fingerprint_files(files),
        ]
    )
    for stale in set(layout.CHECKPOINTS.glob("*")) - {folder}:
        shutil.rmtree(stale)
    return folder / "state.safetensors"


def _provenance(params: Params, settings: TrainSettings, space: SharedSpace) -> list[dict[str, Any]]:
    data = read_json(layout.CORPUS_CARD)["data"] + read_json(layout.ALIGNMENT_CARD)["data"]
    data += [{"role": "vectors", "lang": lang, **space.origin(lang)} for lang in params.languages]
    if isinstance(encoder := settings.of(params.method), EncoderSettings) and not settings.start_from:
        data.append({"role": "encoder", "name": encoder.name})
    return with_credits(data, params)
