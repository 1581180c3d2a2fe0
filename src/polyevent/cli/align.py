"""`polyevent align`."""

import argparse
import json
from pathlib import Path

from polyevent.io.overwriting import refuse_overwrite


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE.vec", help="text or word2vec binary, gzipped or not")
    parser.add_argument("target", type=Path, metavar="TARGET.vec")
    parser.add_argument(
        "--dictionary", required=True, action="append", metavar="D", help="source and target words; repeat to merge"
    )
    parser.add_argument("--test", metavar="T", help="pairs to measure on (default: a tenth of the dictionary's words)")
    parser.add_argument("-o", "--output", type=Path, metavar="candidates.parquet", help="write each word's candidates")
    parser.add_argument("--candidates", type=_positive, default=3, metavar="J", help="per word (default: %(default)s)")
    parser.add_argument("--max-words", type=_positive, metavar="N", help="use only each file's first N words")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    from polyevent.io.tables import write_table
    from polyevent.lexicon.alignment.aligning import align, describe
    from polyevent.lexicon.candidates import rank_candidates
    from polyevent.lexicon.dictionaries.merging import WordList, merge
    from polyevent.lexicon.vectors.table import WordVectors
    from polyevent.lexicon.vectors.vector_files import read_vectors

    word_lists = (WordList(name).path for name in (*args.dictionary, args.test) if name)
    refuse_overwrite(args.output, args.source, args.target, *word_lists)
    dictionary = merge(map(WordList, args.dictionary), None, None)
    test = merge([WordList(args.test)], None, None) if args.test else None
    source, target = (
        WordVectors.from_raw(None, *read_vectors(path, args.max_words)) for path in (args.source, args.target)
    )
    alignment = align(source, target, dictionary, test, name=", ".join(args.dictionary))
    if args.output and alignment.index:
        rows = range(len(source.words))
        table = rank_candidates(source, rows, alignment.matrix, target, alignment.index, args.candidates, dictionary)
        write_table(table, args.output)
    print(json.dumps(alignment.figures) if args.json else describe(alignment.figures))
