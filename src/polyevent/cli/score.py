"""`polyevent score GOLD PREDICTED`."""

import argparse
from pathlib import Path

from polyevent.cli import scoring_options
from polyevent.scoring import format_scores
from polyevent.scoring.scores import BOOTSTRAP_ROUNDS


def configure(parser: argparse.ArgumentParser) -> None:
    scoring_options.add_scoring(parser, BOOTSTRAP_ROUNDS)
    parser.add_argument("predicted", metavar="PREDICTED", type=Path, help="the predictions, in any corpus format")


def run(args: argparse.Namespace) -> None:
    [scores] = scoring_options.score_files(args, args.predicted)
    scoring_options.show(args, scores.to_dict(args.rounds, args.seed), format_scores)
