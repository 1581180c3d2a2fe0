"""`polyevent tag`."""

import argparse
from pathlib import Path

import polyevent
from polyevent import corpora
from polyevent.cli.corpus_options import add_reading, add_writing, read_corpus


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="text, a table or a corpus (default: stdin)"
    )
    parser.add_argument("--model", required=True, type=Path, metavar="DIR", help="a folder such as models/accurate")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="where to write (default: standard output)")
    parser.add_argument("--device", help="cpu or cuda (default: the GPU when there is one)")
    parser.add_argument("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    parser.add_argument("--trust-code", action="store_true", help="run the model's own detector class, if it has one")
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
    tagged = tqdm(model.tag(documents, args.lang), desc="tag", unit="doc", leave=False, delay=2, disable=None)
    corpora.write(tagged, args.output, args.output_format)
