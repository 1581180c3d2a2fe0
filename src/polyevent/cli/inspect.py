"""`polyevent inspect`."""

import argparse
from pathlib import Path

from polyevent.cli.corpus_options import add_reading, read_corpus
from polyevent.io.overwriting import check_input


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a corpus, vectors, a model, or any stage's output")
    parser.add_argument("--rows", type=int, default=5, metavar="N", help="sample rows to show (default: %(default)s)")
    parser.add_argument("--word", help="show this word's rows: in data/candidates, its candidates")
    parser.add_argument("--sentence", type=int, metavar="N", help="show the Nth sentence, beside any translation")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from polyevent.report.inspection import Inspector

    check_input(args.path)
    inspector = Inspector(lambda path: read_corpus(args, path), max(args.rows, 0), args.word, args.sentence)
    print("\n".join(inspector.lines(args.path)).rstrip())
