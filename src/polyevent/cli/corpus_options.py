"""The options of every command that reads or writes a corpus."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from polyevent import corpora
from polyevent.document import Document


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--from",
        dest="input_format",
        metavar="FORMAT",
        type=str.lower,
        choices=corpora.READABLE,
        help="one of %(choices)s (default: recognised from the name and first records)",
    )
    group.add_argument("--lang", metavar="L", help="the language of the records that state none, such as es or Spanish")
    group.add_argument(
        "--text-column",
        metavar="NAME",
        action="append",
        help="the column that holds the text (default: text). Repeat it to join several as paragraphs",
    )
    group.add_argument("--lines", action="store_true", help="make each line of a text file a document")
    group.add_argument("--id-column", metavar="NAME", help="the column of ids (default: id, or a hash of the text)")
    group.add_argument("--lang-column", metavar="NAME", help="the column of languages (default: lang or language)")
    group.add_argument(
        "--label-column", metavar="NAME", help="the column, annotation layer or control that holds the event types"
    )
    group.add_argument("--trigger-column", metavar="NAME", help="the column of a table that holds the trigger's words")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook to read")
    group.add_argument("--tag-names", metavar="O,B-X,...", help="the names of integer tags, from 0 up")
    group.add_argument("--utf16", action=argparse.BooleanOptionalAction, help="whether offsets count UTF-16 units")
    group.add_argument("--crlf-length", type=int, choices=(1, 2), help="a line end's length in doccano's offsets")
    group.add_argument("--annotator", metavar="WHO", help="whose labels to read: a tool's user or an ACE pass")
    group.add_argument(
        "--empty-is-negative", action="store_true", help="a doccano text without labels was read and has no events"
    )
    group.add_argument("--suggestions", action="store_true", help="read the events of brat texts marked Not_checked")
    group.add_argument("--texts", metavar="PATH", type=Path, help="the source texts of ACE, ERE, .tbf or Label Studio")
    group.add_argument("--tokens", metavar="PATH", type=Path, help="the token tables of a token-based .tbf file")


def add_writing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        dest="output_format",
        metavar="FORMAT",
        type=str.lower,
        choices=corpora.WRITABLE,
        help="write one of %(choices)s (default: from the name, or else jsonl). "
        "events is a table with a row for each event, as .csv, .tsv, .xlsx or .parquet",
    )


def read_options(args: argparse.Namespace, *, labels: bool = True, feed: bool = False) -> corpora.ReadOptions:
    """Each option of `add_reading` has the name of its field."""
    given = {field.name: getattr(args, field.name) for field in fields(corpora.ReadOptions) if field.name in args}
    *leading_columns, given["text_column"] = args.text_column or [None]
    return corpora.ReadOptions(**given, leading_columns=tuple(leading_columns), labels=labels, feed=feed)


def read_corpus(
    args: argparse.Namespace,
    path: Path | Sequence[Path | str],
    *,
    labels: bool = True,
    feed: bool = False,
    log: corpora.ReadLog | None = None,
) -> Iterator[Document]:
    """Read as the options of `add_reading` say. `labels=False` is for a command that wants the texts alone."""
    options = read_options(args, labels=labels, feed=feed)
    return corpora.read(path, args.input_format, lang=args.lang, options=options, log=log)
