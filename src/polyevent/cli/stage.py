"""`polyevent stage NAME`."""

import argparse
import importlib

from polyevent.errors import PolyeventError
from polyevent.stages import MAXENT_STAGES, STAGES, modules_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=list(dict.fromkeys(["link", *STAGES, *MAXENT_STAGES])))


def run(args: argparse.Namespace) -> None:
    from polyevent.params import PARAMS, Params, read_params, validated

    content = read_params()
    if args.name == "link":
        from polyevent.workspace.checking import check_pipeline

        check_pipeline(content.get("method"))
    params = validated(Params, content)
    modules = {"link": "polyevent.stages.link"} | modules_of(params.method)
    if args.name not in modules:
        raise PolyeventError(f"{PARAMS}: method {params.method} has no stage {args.name}. It has {', '.join(modules)}.")
    importlib.import_module(modules[args.name]).run(params)
