"""`polyevent experiment`: lists the experiments, or launches the workspace's flow for one."""

import argparse
import json

from polyevent.cli.run import launch


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="an experiment or a YAML file (default: list them)")
    parser.add_argument("--seeds", type=int, metavar="N", help="per variant (default: the declaration's, usually 3)")
    parser.add_argument("--folds", type=int, metavar="K", help="cross-validate over all the labelled documents")
    parser.add_argument("--split", type=str.lower, choices=["dev", "test"], help="the gold data to score on")
    parser.add_argument(
        "--set", action="append", default=[], dest="settings", metavar="KEY=VALUE", help="a param for all variants"
    )
    parser.epilog = "Writes reports/experiments/NAME.parquet. Run it again to resume."


def run(args: argparse.Namespace) -> None:
    from polyevent.experiments.declaration import find, names
    from polyevent.params import PARAMS, load_params
    from polyevent.report.terminal import printable

    if args.name is None:
        params = load_params() if PARAMS.exists() else None
        known = names(params)
        for name in known:
            print(printable(f"{name:{max(map(len, known))}}  {find(name, params)[1].title or ''}").rstrip())
        return

    from polyevent.experiments.planning import RunOptions, draft

    options = RunOptions(args.seeds, args.folds, args.split, tuple(args.settings))
    draft(args.name, options)  # a mistake shows before Prefect starts
    launch("experiment", json.dumps({"name": args.name, **options._asdict()}))
