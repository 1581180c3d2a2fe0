"""Training many models in one workspace whose text stays the same, so that its lexicon is made only once."""

import importlib
import json
import os
from pathlib import Path

import polyevent
from polyevent import corpora
from polyevent.params import PARAMS, load_params
from polyevent.stages.harness import layout
from polyevent.workspace.recipes import params_text
from polyevent.workspace.scaffold import TEMPLATE

LEXICON_STAGES = ("embed", "align", "index")
DRAWS = ["draw1", "draw2", "draw3"]


def public(name, lang):
    return list(corpora.read(Path(os.environ["POLYEVENT_MIRROR"], name), lang=lang))


def run_stages(*stages):
    for stage in stages:
        importlib.import_module(f"polyevent.stages.{stage}").run(load_params())


def retrain(recipe, changes, overrides):
    """In the current folder. `changes` map keys of params.yaml to values, and `overrides` are as for `--set`."""
    settings = [*(f"{key}={json.dumps(value)}" for key, value in changes.items()), *overrides]
    PARAMS.write_text(params_text((TEMPLATE / PARAMS).read_text(encoding="utf-8"), recipe, settings), encoding="utf-8")
    lexicon = () if layout.CANDIDATES.exists() else LEXICON_STAGES
    run_stages("ingest", "parse", "expand", *lexicon, "translate", "train", "package")
    return polyevent.load(layout.ACCURATE)
