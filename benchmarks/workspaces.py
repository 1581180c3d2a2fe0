"""Training a benchmark's accurate model, in this process."""

import contextlib
import importlib
import json

import polyevent
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.params import load_params
from polyevent.workspace.scaffold import create

STAGES = ("ingest", "parse", "expand", "embed", "align", "index", "translate", "train", "package")


def trained_model(folder, settings):
    """From the custom recipe with these changes. A folder that has its model is reused."""
    if not (folder / "params.yaml").exists():
        create(folder, "custom", [f"{key}={json.dumps(value)}" for key, value in settings.items()])
    if not (folder / "models" / "accurate" / "card.json").exists():
        with contextlib.chdir(folder):
            for stage in STAGES:
                importlib.import_module(f"polyevent.stages.{stage}").run(load_params())
    return polyevent.load(folder / "models" / "accurate")


def gold_documents(folder, lang, split):
    return [d for d in read_documents(folder / "data" / "corpus" / f"{split}.parquet") if d.lang == lang]
