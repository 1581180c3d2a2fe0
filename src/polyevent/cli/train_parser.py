"""`polyevent train-parser`."""

import argparse
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from polyevent.errors import PolyeventError
from polyevent.io.overwriting import refuse_overwrite
from polyevent.params import Language

MAX_EFFORT = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebanks", nargs="+", type=Path, metavar="TREEBANK", help="CoNLL-U files, plain or .gz")
    parser.add_argument("--lang", required=True, help="the treebanks' language, such as es")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="writes the models to DIR/LANG")
    parser.add_argument("--test", type=Path, metavar="TREEBANK", help="print accuracy on this treebank, from raw text")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the training time (default: 1)")
    parser.add_argument("--device", help="cpu or cuda (default: the GPU when there is one)")
    parser.add_argument("--seed", type=int, default=0, help="one seed gives one result (default: 0)")


def run(args: argparse.Namespace) -> None:
    try:
        lang = TypeAdapter(Language).validate_python(args.lang)
    except ValidationError as error:
        raise PolyeventError(f"--lang is {args.lang!r}: write a language code, such as en, es or zh.") from error
    if not 0 < args.effort <= MAX_EFFORT:
        raise PolyeventError(f"--effort is {args.effort}: give a number above 0, and at most {MAX_EFFORT}.")
    if not 0 <= args.seed < 2**32:
        raise PolyeventError(f"--seed is {args.seed}: give a whole number from 0 to {2**32 - 1}.")
    refuse_overwrite(args.output / lang, *args.treebanks, args.test)

    from polyevent.parsing import load_parser
    from polyevent.parsing.accuracy import accuracy
    from polyevent.parsing.training import train_parser
    from polyevent.parsing.treebank import read_treebank

    test = args.test and read_treebank(args.test, lang)  # a bad file is found before the training, not after
    train_parser(args.treebanks, lang, args.output, args.seed, args.effort, args.device)
    if test:
        scores = accuracy(load_parser(str(args.output.absolute()), lang, args.device), test, lang)
        print(
            f"tokens {scores.tokens:.1f}  sentences {scores.sentences:.1f}  UPOS {scores.upos:.1f}  "
            f"UAS {scores.uas:.1f}  LAS {scores.las:.1f}"
        )
