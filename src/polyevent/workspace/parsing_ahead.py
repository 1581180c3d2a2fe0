"""Parsing a workspace's shards from a flow, so that its `parse` stage finds them stored."""

from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.params import load_params
from polyevent.runner.dvc_commands import stale_stages
from polyevent.shards.parsing import STORE, parse_corpus
from polyevent.shards.workers import Workers
from polyevent.stages.harness import layout
from polyevent.workspace.running import current_run


def parse_ahead(workers: Workers) -> None:
    """Does nothing unless DVC finds the stage stale."""
    with current_run():
        if stale_stages("parse"):
            parse_corpus(read_documents(layout.TEXT), load_params(), STORE, workers)
