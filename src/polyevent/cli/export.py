"""`polyevent export`."""

import argparse
import logging

from polyevent.cli.corpus_options import add_reading, read_corpus

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="text like yours, with no need of labels, to fit the export on as well"
    )
    parser.add_argument("--model", required=True, metavar="DIR", help="an encoder model, such as models/accurate")
    parser.add_argument("--to", required=True, type=str.lower, choices=["transformers"], help="the library to load it")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--device", help="cpu or cuda (default: the GPU when there is one)")
    parser.add_argument("--trust-code", action="store_true", help="run the model's own detector class, if it has one")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from polyevent.detectors.loading import LoadOptions
    from polyevent.integrations.export.transformers_folder import export_model

    documents = read_corpus(args, args.files, labels=False, feed=True) if args.files else None
    strategy = export_model(args.model, args.output, documents, LoadOptions(args.device, trust_code=args.trust_code))
    logger.info(
        'Load it with pipeline("token-classification", model=%r, aggregation_strategy="%s"). '
        "Its README.md lists the licences, and what the export loses.",
        args.output,
        strategy,
    )
