"""`polyevent tag`."""

import argparse
import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import polyevent
from polyevent import corpora
from polyevent.cli.corpus_options import add_reading, add_writing, read_corpus, read_options
from polyevent.cli.model_options import add_model, load_model
from polyevent.corpora.writer import EVENTS, output_format
from polyevent.detectors.model_hash import with_model_name
from polyevent.io.overwriting import refuse_overwrite
from polyevent.io.remote import redact_url

if TYPE_CHECKING:
    from polyevent.detectors.tagger import Tagger


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "FILE, DIR and OUT may be fsspec URLs, such as s3://bucket/news."
    parser.add_argument("files", nargs="*", metavar="FILE", help="text, a table or a corpus (default: stdin)")
    add_model(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="where to write (default: standard output)")
    parser.add_argument(
        "--keep-triggers", action="store_true", help="keep the input's triggers, and add their arguments and attributes"
    )
    parser.add_argument("--explain", action="store_true", help="add each trigger's strongest features (wei2017 only)")
    parser.add_argument(
        "--translations",
        action="append",
        default=[],
        metavar="LANG=FILE",
        help="the input's sentence translations, for a wei2017 model that was trained with a file of them",
    )
    add_writing(parser)
    add_reading(parser)
    group = parser.add_argument_group("large jobs")
    group.add_argument(
        "--sharded",
        action="store_true",
        help="tag one file, folder or quoted glob into the folder OUT, as Parquet, doing only what is new or changed. "
        "Unreadable records go to OUT/_rejects.jsonl, and the exit status is then 3",
    )
    group.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: cluster.scheduler in params.yaml, or none)"
    )
    group.add_argument("--shard-bytes", type=int, metavar="N", help="a shard's usual size (default: by the model)")


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    if args.keep_triggers and (args.sharded or args.explain or args.translations or args.threshold is not None):
        raise polyevent.PolyeventError(
            "--keep-triggers does not go with --threshold, --sharded, --explain or --translations. Leave one out."
        )
    if args.sharded:
        _run_sharded(args)
        return
    if args.scheduler or args.shard_bytes is not None:
        raise polyevent.PolyeventError("--scheduler and --shard-bytes are for large jobs. Add --sharded.")
    translations = (Path(entry.partition("=")[2]).expanduser() for entry in args.translations if "=" in entry)
    refuse_overwrite(args.output, *(args.files or ["-"]), args.model, *translations)
    documents = read_corpus(args, args.files or Path("-"), labels=args.keep_triggers, feed=True)
    model = load_model(args)
    tag = _with_features(model, args) if args.explain or args.translations else model.tag
    if args.keep_triggers:
        tag = functools.partial(model.tag, keep_triggers=True)
    format = output_format(args.output, args.output_format)
    has_fields = format == "brat" or "other fields" not in corpora.FORMATS[format].lacks  # brat marks a model's texts
    tagged = with_model_name(tag(documents, args.lang), model.name if has_fields else None)
    progress = tqdm(tagged, desc="tag", unit="doc", leave=False, delay=2, disable=None)
    corpora.write(progress, args.output, args.output_format, labels=model.event_labels)


def _run_sharded(args: argparse.Namespace) -> None:
    if len(args.files) != 1 or not args.output or "-" in (*args.files, args.output):
        raise polyevent.PolyeventError("--sharded takes one file, folder or quoted glob, and a folder after -o.")
    if args.output_format == EVENTS:
        raise polyevent.PolyeventError(
            "--sharded writes a folder of tagged documents. Leave out --to events, and name a folder after -o. "
            "Then make the table with `polyevent convert FOLDER events.csv --to events`."
        )
    if args.explain or args.translations or args.output_format not in (None, "parquet"):
        raise polyevent.PolyeventError("--sharded writes Parquet, without --explain or --translations. Leave one out.")
    from polyevent.shards.settings import cluster_settings
    from polyevent.shards.tagging import RejectsError, tag_corpus
    from polyevent.shards.workers import Workers

    summary = tag_corpus(
        args.model,
        args.files[0],
        args.output,
        args.lang,
        format=args.input_format,
        options=read_options(args),
        device=args.device,
        threads=args.threads,
        trust_code=args.trust_code,
        threshold=args.threshold,
        shard_bytes=args.shard_bytes,
        workers=Workers(cluster_settings(args.scheduler)),
    )
    if summary.rejected:
        raise RejectsError(str(summary))
    print(summary, file=sys.stderr)


def _with_features(model: "Tagger", args: argparse.Namespace) -> Callable[..., Iterator[polyevent.Document]]:
    from polyevent.detectors.maxent.model import MaxentModel

    if not isinstance(model, MaxentModel):
        raise polyevent.PolyeventError(
            f"{redact_url(args.model)}: its method is {model.card.method}, and "
            f"{'--explain' if args.explain else '--translations'} is only for wei2017, "
            "whose models have features. Leave it out."
        )
    for entry in args.translations:
        lang, _, path = entry.partition("=")
        if not path:
            raise polyevent.PolyeventError(f"--translations {entry!r} is not LANG=FILE. Write it as ja=ja.csv.")
        model.add_translations(lang, path)
    return model.explain if args.explain else model.tag
