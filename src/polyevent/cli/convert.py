"""`polyevent convert IN OUT`."""

import argparse
import logging

from polyevent import corpora
from polyevent.cli import corpus_options
from polyevent.corpora.writer import EVENTS
from polyevent.io.overwriting import refuse_overwrite
from polyevent.io.remote import redact_url

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="a file, folder or archive, a path inside one, or -")
    parser.add_argument("output", metavar="OUT", help="a file, a new folder for brat, or -")
    corpus_options.add_writing(parser)
    corpus_options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    refuse_overwrite(args.output, args.input)
    log = corpora.ReadLog()
    # The parts of a sharded job may repeat an id, which a table of events can bear.
    documents = corpus_options.read_corpus(args, [args.input], feed=args.output_format == EVENTS, log=log)
    corpora.write(documents, args.output, args.output_format)
    logger.info("%s: documents: %s; triggers: %s.", redact_url(args.input), f"{log.documents:,}", f"{log.triggers:,}")
