"""`polyevent serve`."""

import argparse

from polyevent.cli.model_options import add_model, load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "When DIR comes to hold another model, as models/published/current/fast does, that one is served."
    add_model(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="any but loopback needs a token in POLYEVENT_TOKEN (default: %(default)s)"
    )
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    from polyevent.service.server import serve

    serve(args.model, lambda: load_model(args), args.host, args.port)
