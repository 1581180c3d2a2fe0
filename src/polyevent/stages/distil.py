"""The `distil` stage: the accurate model teaches the fast one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors.examples import Parsed
from polyevent.detectors.fast.distillation import DistillationData, distil
from polyevent.detectors.fast.embeddings import Embeddings
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.fast.storage import save_model
from polyevent.detectors.loading import LoadOptions
from polyevent.detectors.neural.model_files import ENCODER
from polyevent.detectors.neural.rewriting import ENDING_SHARE
from polyevent.detectors.neural.settings import TrainSettings
from polyevent.detectors.neural.storage import load_model
from polyevent.detectors.neural.training import TrainingData
from polyevent.detectors.neural.translated import CHOICES, TRANSLATED
from polyevent.io.files import write_json
from polyevent.io.scratch_folders import scratch_folder
from polyevent.io.tables import read_table
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.params import Params
from polyevent.parsing.table import read_parses
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, between, not_empty
from polyevent.stages.harness.model_archive import extract_archive, write_archive
from polyevent.stages.train import read_data


def run(params: Params) -> None:
    settings, gate = params.section("distil", DistilSettings), Gate("distil")
    data, distillation = read_distillation_data(params, settings, gate)
    trust_code = params.section("train", TrainSettings).detector_file is not None
    layout.TEACHER.parent.mkdir(exist_ok=True)
    with scratch_folder(layout.TEACHER) as (unpacked, _):
        extract_archive(layout.TRAINED["accurate"], unpacked)
        embeddings = Embeddings.load(unpacked / ENCODER) if (unpacked / ENCODER).is_dir() else Embeddings.none()
        teacher = load_model(unpacked, LoadOptions(params.device, trust_code=trust_code))
        model, history = distil(teacher, embeddings, data, distillation, settings, params.seed)
    gate.check(
        "training curve",
        pd.DataFrame(history),
        not_empty("Raise distil.epochs."),
        between("loss", 0, 1e6, "the fast model's training diverged. Change the seed."),
    )
    gate.record()
    with write_archive(layout.TRAINED["fast"]) as folder:
        save_model(model, folder)
    write_json(history, layout.REPORTS / "distil.json")


def read_distillation_data(
    params: Params, settings: DistilSettings, gate: Gate
) -> tuple[TrainingData, DistillationData]:
    data = read_data(
        params, {lang: read_table(table_path(layout.TRANSLATED, lang), TRANSLATED) for lang in params.targets}
    )
    choices = read_table(layout.CHOICES, CHOICES)
    distillation = DistillationData(_unlabelled(params, data, settings.words, gate), {}, {}, {})
    for lang in params.targets:
        vectors = WordVectors.load(table_path(layout.VECTORS, lang))
        distillation.weights[lang] = _padded(choices.filter(pc.field("lang") == lang)["weights"])
        distillation.endings[lang] = vectors.frequent(ENDING_SHARE)
        distillation.counts[lang] = dict(zip(vectors.words, vectors.counts.tolist(), strict=True))
    return data, distillation


def _unlabelled(params: Params, data: TrainingData, limit: int, gate: Gate) -> list[Parsed]:
    """For each language, a random sample of up to `limit` words."""
    labelled = {(document.lang, document.id) for document, _ in data.labelled + data.heldout}
    documents = [document for document in read_documents(layout.TEXT) if (document.lang, document.id) not in labelled]
    parses, left = read_parses(layout.PARSED), dict.fromkeys(params.languages, limit)
    taken: list[Parsed] = []
    for number in np.random.default_rng(params.seed).permutation(len(documents)):
        document, sentences = documents[number], []
        for sentence in parses.get((lang := document.lang or "", document.id), ()):
            if left[lang] > 0:
                left[lang] -= len(sentence)
                sentences.append(sentence)
            else:
                gate.skipped[f"unlabelled {lang} words past distil.words"] += len(sentence)
        if sentences:
            taken.append((replace(document, text=document.text[: sentences[-1][-1].end]), sentences))
    return taken


def _padded(lists: pa.ChunkedArray) -> np.ndarray:
    lengths = pc.list_value_length(lists).to_numpy()
    matrix = np.zeros((len(lengths), lengths.max(initial=1)), dtype=np.float32)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = pc.list_flatten(lists).to_numpy()
    return matrix
