"""Parsing a workspace's shards from a flow, so that its `parse` stage finds them stored."""

import json
import subprocess
import sys

from polyevent.corpora.parquet import read_documents
from polyevent.params import load_params
from polyevent.shards.parsing import STORE, parse_corpus
from polyevent.shards.workers import Workers
from polyevent.stages import layout
from polyevent.workspace.running import environment


def parse_ahead(workers: Workers) -> None:
    """Does nothing unless DVC finds the stage stale. If DVC fails, running the stage will tell why."""
    command = [sys.executable, "-m", "dvc", "status", "--json", "parse"]
    asked = subprocess.run(command, env=environment(), capture_output=True, text=True)
    if asked.returncode == 0 and json.loads(asked.stdout):
        parse_corpus(read_documents(layout.TEXT), load_params(), STORE, workers)
