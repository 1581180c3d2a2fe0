"""`polyevent review`."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import polyevent
from polyevent import corpora
from polyevent.cli.corpus_options import add_reading, read_corpus
from polyevent.io.overwriting import check_input, protecting_inputs
from polyevent.io.remote import is_url

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger
    from polyevent.document import Document

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "In a workspace, its labelled corpora and the earlier batches in OUT's folder are left out."
    parser.add_argument("files", nargs="+", metavar="FILE", help="the text to choose from, in any format, or -")
    parser.add_argument("--model", required=True, metavar="DIR", help="a folder such as models/accurate")
    parser.add_argument("-n", type=int, default=100, help="how many passages to choose (default: %(default)s)")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .json file, or a new folder for brat")
    parser.add_argument(
        "--to", type=str.lower, choices=("labelstudio", "brat"), default="labelstudio", help="default: %(default)s"
    )
    parser.add_argument(
        "--sample", type=int, default=0, metavar="N", help="also set N random passages aside, without suggestions"
    )
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="FILE", help="a corpus or batch to leave out. Repeatable"
    )
    parser.add_argument(
        "--screen", metavar="DIR", help="a fast model that shortlists for a slower one (default: `fast` beside it)"
    )
    parser.add_argument("--device", help="cpu or cuda (default: the GPU when there is one)")
    parser.add_argument("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    parser.add_argument("--trust-code", action="store_true", help="run the model's own detector class, if it has one")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from polyevent import review
    from polyevent.corpora.formats.brat import HOW_TO_CHECK
    from polyevent.params import PARAMS
    from polyevent.review.batch_files import output_paths

    outputs = list(output_paths(args.output, args.to, args.sample > 0).values())
    with ExitStack() as stack:
        for path in outputs:
            stack.enter_context(protecting_inputs(path))
        check_input(*args.files, *args.exclude, args.model, args.screen)
        model = polyevent.load(args.model, device=args.device, threads=args.threads, trust_code=args.trust_code)
        folder = args.screen or _fast_model_beside(args.model, model.types)
        screen = polyevent.load(folder, threads=args.threads) if folder else None
        documents = read_corpus(args, args.files, labels=False, feed=True)
        batch = review.choose(
            model,
            tqdm(documents, unit="doc", leave=False, delay=2, disable=None),
            args.n,
            lang=args.lang,
            sample=args.sample,
            exclude=_excluded(args.exclude, outputs),
            screen=screen,
        )
        written = review.write(batch, args.output, args.to)
    advice = HOW_TO_CHECK if args.to == "brat" else "Only the tasks that a person submits become labels."
    log.info("Wrote %s. %s", ", ".join(map(str, written)), advice)
    if PARAMS.is_file():
        _prepare_for_corrections(model, args.model, batch.sample)


def _prepare_for_corrections(model: "Tagger", location: str, sample: "list[Document]") -> None:
    """The next run replaces the workspace's model, so its predictions on the sample are kept to compare with."""
    from polyevent.corpora.ingest.settings import IngestSettings
    from polyevent.params import load_params
    from polyevent.scoring.gain import labelled_count, remember
    from polyevent.stages.harness.layout import ACCURATE

    if sample and Path(location).resolve() == ACCURATE.resolve():
        remember(model.tag(sample, trust_lang=True), model.name, labelled_count(model.card.data))
    reviewed = load_params().section("ingest", IngestSettings).reviewed
    where = reviewed[0].path if reviewed else "a folder that ingest.reviewed in params.yaml names"
    log.info("Put the corrections in %s, and run `dvc repro`.", where)


def _fast_model_beside(location: str, types: list[str]) -> Path | None:
    from polyevent.detectors.card import CARD, Card, read_card

    folder = Path(location).absolute().parent / "fast"
    if is_url(location) or not (folder / CARD).is_file() or folder.samefile(location):
        return None
    card = read_card(folder, Card)
    return folder if card.method == "fast" and card.types == types else None


def _excluded(files: list[str], outputs: list[Path]) -> "Iterator[str | Document]":
    from polyevent.params import PARAMS
    from polyevent.review import workspace_documents
    from polyevent.review.batch_files import batches_in

    earlier = []
    if PARAMS.is_file():
        earlier = [path for path in batches_in(outputs[0].parent) if path not in outputs]
        log.info("Leaving out: %s.", ", ".join([f"the labelled corpora of {PARAMS}", *map(str, earlier)]))
        yield from workspace_documents()
    for path in [*map(str, earlier), *files]:
        try:
            yield from (document.text for document in corpora.read(path, options=corpora.ReadOptions(labels=False)))
        except polyevent.PolyeventError as error:
            remedy = " Reading options do not reach a file to leave out: give them to `polyevent convert` first."
            raise type(error)(f"{error}{remedy if ' --' in str(error) else ''}") from error
