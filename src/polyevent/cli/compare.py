"""`polyevent compare GOLD A B`."""

import argparse
from pathlib import Path

from polyevent.cli import scoring_options
from polyevent.scoring import compare, format_comparison
from polyevent.scoring.comparison import RANDOMISATION_ROUNDS


def configure(parser: argparse.ArgumentParser) -> None:
    scoring_options.add_scoring(parser, RANDOMISATION_ROUNDS)
    parser.add_argument("a", metavar="A", type=Path, help="one system's predictions, in any corpus format")
    parser.add_argument("b", metavar="B", type=Path, help="the other system's")


def run(args: argparse.Namespace) -> None:
    a, b = scoring_options.score_files(args, args.a, args.b)
    scoring_options.show(args, compare(a, b, args.rounds, args.seed).to_dict(), format_comparison)
