"""The options that `score` and `compare` share."""

import argparse
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyevent import corpora
from polyevent.cli import corpus_options
from polyevent.compute.gc_tuning import NEVER, collecting_seldom
from polyevent.corpora import schemas
from polyevent.corpora.formats.token_tables import read_token_tables
from polyevent.errors import PolyeventError, error_prefix
from polyevent.io.overwriting import check_input
from polyevent.scoring.metrics import METRICS, score
from polyevent.scoring.scores import SEED, Scores


def add_scoring(parser: argparse.ArgumentParser, rounds: int) -> None:
    parser.add_argument("gold", metavar="GOLD", type=Path, help="the gold labels, in any corpus format")
    parser.add_argument(
        "--metric",
        type=str.lower,
        choices=METRICS,
        default="exact",
        help="exact: span and type are equal, as in the ACE papers (default); nugget: by overlap, as in TAC KBP",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--types", metavar="SCHEMA", help=f"score only these types: {', '.join(schemas.SCHEMAS)}, or a file of them"
    )
    parser.add_argument(
        "--allow-missing",
        action="store_true",
        help="count gold documents with no predictions as missed, and leave out predictions with no gold labels",
    )
    parser.add_argument("--rounds", type=int, default=rounds, metavar="N", help="of resampling (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=SEED, metavar="N", help="for resampling (default: %(default)s)")
    parser.add_argument(
        "--predicted-from",
        metavar="FORMAT",
        type=str.lower,
        choices=corpora.READABLE,
        help="the predictions' format. Without it, predictions with GOLD's suffix are read with GOLD's options",
    )
    corpus_options.add_reading(parser)


@collecting_seldom(NEVER)  # documents hold no cycles
def score_files(args: argparse.Namespace, *paths: Path) -> list[Scores]:
    """The scores of each file of predictions against the gold file."""
    types = None
    if args.types is not None:
        if schemas.is_schema_file(args.types) and not Path(args.types).is_file():
            raise PolyeventError(
                f"--types {args.types}: no such schema or file. "
                f"Give {', '.join(schemas.SCHEMAS)}, or a file of one type a line."
            )
        check_input(args.types)
        types = schemas.load_schema(args.types)
    tokens = read_token_tables(args.tokens) if args.tokens else None
    as_gold = replace(corpus_options.read_options(args), standoff=True)
    plain = corpora.ReadOptions(texts=args.texts, tokens=args.tokens, standoff=True)
    gold = list(corpora.read(args.gold, args.input_format, lang=args.lang, options=as_gold))
    results = []
    for path in paths:
        alike = not args.predicted_from and _suffix(path) == _suffix(args.gold)
        format, options = (args.input_format, as_gold) if alike else (args.predicted_from, plain)
        predicted = list(corpora.read(path, format, lang=args.lang, options=replace(options, suggestions=True)))
        with error_prefix(f"{path} against {args.gold}: "):
            results.append(
                score(gold, predicted, args.metric, allow_missing=args.allow_missing, types=types, tokens=tokens)
            )
    return results


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def show(args: argparse.Namespace, figures: Mapping[str, Any], as_text: Callable[[Mapping[str, Any]], str]) -> None:
    print(json.dumps(figures, ensure_ascii=False, indent=2) if args.json else as_text(figures))
