"""The options of the commands that load a model and tag with it."""

import argparse
from typing import TYPE_CHECKING

import polyevent

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR", help="a folder such as models/accurate")
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="keep the triggers that score at least P (default: the model's)"
    )
    parser.add_argument("--device", help="cpu or cuda (default: the GPU when there is one)")
    parser.add_argument("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    parser.add_argument("--trust-code", action="store_true", help="run the model's own detector class, if it has one")


def load_model(args: argparse.Namespace) -> "Tagger":
    return polyevent.load(
        args.model, device=args.device, threads=args.threads, trust_code=args.trust_code, threshold=args.threshold
    )
