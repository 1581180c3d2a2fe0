"""`polyevent tag`."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import polyevent
from polyevent import corpora
from polyevent.cli.corpus_options import add_reading, add_writing, read_corpus

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="text, a table or a corpus (default: stdin)"
    )
    parser.add_argument("--model", required=True, type=Path, metavar="DIR", help="a folder such as models/accurate")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="where to write (default: standard output)")
    parser.add_argument("--device", help="cpu or cuda (default: the GPU when there is one)")
    parser.add_argument("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    parser.add_argument("--trust-code", action="store_true", help="run the model's own detector class, if it has one")
    parser.add_argument("--explain", action="store_true", help="add each trigger's strongest features (wei2017 only)")
    parser.add_argument(
        "--translations",
        action="append",
        default=[],
        metavar="LANG=FILE",
        help="the input's sentence translations, for a wei2017 model that was trained with a file of them",
    )
    add_writing(parser)
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    if (
        args.output
        and args.output.exists()
        and any(path.exists() and path.samefile(args.output) for path in args.files)
    ):
        raise polyevent.PolyeventError(
            f"{args.output}: is also the input, whose labels would be lost. Name another file."
        )
    documents = read_corpus(args, args.files or Path("-"), labels=False)
    model = polyevent.load(args.model, device=args.device, threads=args.threads, trust_code=args.trust_code)
    tag = _with_features(model, args) if args.explain or args.translations else model.tag
    tagged = tqdm(tag(documents, args.lang), desc="tag", unit="doc", leave=False, delay=2, disable=None)
    corpora.write(tagged, args.output, args.output_format)


def _with_features(model: "Tagger", args: argparse.Namespace) -> Callable[..., Iterator[polyevent.Document]]:
    from polyevent.detectors.maxent.model import MaxentModel

    if not isinstance(model, MaxentModel):
        raise polyevent.PolyeventError(
            f"{args.model}: its method is {model.card.method}, and {'--explain' if args.explain else '--translations'} "
            "is only for wei2017, whose models have features. Leave it out."
        )
    for entry in args.translations:
        lang, _, path = entry.partition("=")
        if not path:
            raise polyevent.PolyeventError(f"--translations {entry!r} is not LANG=FILE. Write it as ja=ja.csv.")
        model.add_translations(lang, path)
    return model.explain if args.explain else model.tag
