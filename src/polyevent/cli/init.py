"""`polyevent init`."""

import argparse
import contextlib
import logging
from pathlib import Path

from polyevent.errors import PolyeventError

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="with --upgrade, this folder by default")
    parser.add_argument("--recipe", type=str.lower, metavar="NAME", help="a ready configuration (default: sample)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as 'targets=[es,tr]'")
    parser.add_argument("--upgrade", action="store_true", help="refresh the workspace files that you have not edited")


def run(args: argparse.Namespace) -> None:
    from polyevent.workspace.scaffold import create, upgrade

    if args.upgrade and (args.recipe or args.set):
        raise PolyeventError("--upgrade leaves params.yaml alone, so it takes no --recipe or --set. Edit that file.")
    if args.upgrade:
        upgrade(args.folder or Path())
    elif args.folder is None:
        raise PolyeventError("no folder is named. Write `polyevent init DIR`.")
    else:
        create(args.folder, args.recipe or "sample", args.set)
        log.info("Made %s. There, read params.yaml and run `dvc repro`.", args.folder)
        try:
            with contextlib.chdir(args.folder):
                _report_missing_inputs()
        except PolyeventError as error:  # the workspace is made, and its params can still be edited
            log.warning("%s", error)


def _report_missing_inputs() -> None:
    from polyevent.corpora.ingest.settings import IngestSettings, local_inputs
    from polyevent.params import load_params
    from polyevent.stages.harness.dvc_file import outputs_of, stage_entries
    from polyevent.stages.harness.outputs import refuse_overlap

    params = load_params()
    for path in local_inputs(params):
        refuse_overlap(path, outputs_of(stage_entries()))
    if missing := [str(path) for path in local_inputs(params) if not path.exists()]:
        log.info("It expects your data at %s.", ", ".join(missing))
    without_text = []
    for lang in params.targets:
        corpus = params.section("ingest", IngestSettings).corpus_for(lang, is_source=False)
        if not (corpus.unlabelled or corpus.train or corpus.all):
            without_text.append(lang)
    if without_text:
        verb, key = ("has", without_text[0]) if len(without_text) == 1 else ("have", "LANG")
        message = "%s %s no text to teach the fast model. Name some in ingest.corpora.%s.unlabelled."
        log.info(message, ", ".join(without_text), verb, key)
