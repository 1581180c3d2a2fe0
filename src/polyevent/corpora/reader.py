"""From a path to checked documents."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

from polyevent.corpora import formats
from polyevent.corpora.checking import Checker
from polyevent.corpora.feed import Feed
from polyevent.corpora.formats import web_page
from polyevent.corpora.formats.json.spans import read_chosen_spans, refuse_unread_labels
from polyevent.corpora.listing import open_location
from polyevent.corpora.native import join_leading_columns, no_column, rename_reserved
from polyevent.corpora.recognition import recognise
from polyevent.corpora.records import Reading, ReadLog, ReadOptions, Record, shown, whole_id
from polyevent.corpora.scratch_database import SpillingDict
from polyevent.corpora.set_aside import FIELD, set_aside, with_set_aside
from polyevent.corpora.sources import PAPERWORK, Source, open_sources
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.remote import is_url, redact_url
from polyevent.languages import document_language

logger = logging.getLogger(__name__)

AnyPath = str | PathLike[str]

SHOWN_MESSAGES = 5
WITH_NESTED_FIELDS = ("jsonl", "parquet", "csv", "tsv", "xlsx", "huggingface", "doccano")
# These give every event a list of arguments, even in a corpus where nobody labelled any.
ALWAYS_LISTING = ("ace", "ere", "cec", "oneie", "textee", "dygie", "duee", "fewfc", "m2e2", "wikievents")


def read(
    path: AnyPath | Sequence[AnyPath],
    format: str | None = None,
    *,
    lang: str | None = None,
    options: ReadOptions | None = None,
    log: ReadLog | None = None,
) -> Iterator[Document]:
    """Read a corpus lazily from a file, folder or archive, a path inside an archive, `-`, a URL, or a list of these.

    `lang` is for the records that state none. The share of bad annotations is known only at the end, so the error for
    too many comes after the last document.
    """
    paths = [each if is_url(each) else Path(each) for each in ([path] if isinstance(path, str | PathLike) else path)]
    options, log = options or ReadOptions(), log or ReadLog()
    skipped: Counter[str] = Counter()
    checker = Checker(bool(options.utf16), skipped)
    feed = Feed(options) if options.feed else None
    records = chain.from_iterable(_records(each, format, options, skipped, feed) for each in paths)
    try:
        with SpillingDict() as ids:
            for record in records:
                record.id = None if options.new_ids else record.id
                document = document_of(record, lang, ids, feed)
                if not options.labels:
                    document.fields.pop(FIELD, None)
                elif record.marks is not None:
                    document.triggers, aside = checker.check(record, record.marks)
                    log.triggers += len(document.triggers or ())
                    if aside or FIELD in document.fields:
                        document = with_set_aside(document, set_aside(document) + aside)
                log.documents += 1
                yield replace(record.standoff, lang=document.lang) if record.standoff else document
    finally:
        log.skipped.update(+skipped)
        log.bad += checker.messages + checker.argument_messages
    checker.finish()
    if feed:
        feed.warn()
    for message in checker.messages[:SHOWN_MESSAGES] + checker.argument_messages[:SHOWN_MESSAGES]:
        logger.warning("%s Set aside.", message)
    if counts := [f"{reason}: {count:,}" for reason, count in skipped.items() if count]:
        logger.warning("%s: skipped %s.", ", ".join(map(redact_url, paths)), "; ".join(counts))


def document_of(record: Record, lang: str | None, ids: SpillingDict, feed: Feed | None = None) -> Document:
    """Without its labels."""
    if not isinstance(record.text, str):
        raise PolyeventError(f"{record.place}: the text is {shown(record.text)}. Give a string.")
    if record.lang is not None and not isinstance(record.lang, str):
        raise PolyeventError(f'{record.place}: the language is {shown(record.lang)}. Give a code: "es".')
    lang = document_language(record.lang) or document_language(lang)
    key = _unique_id(record, lang, ids, feed)
    return Document(key, record.text, lang, None, record.sentences, rename_reserved(record.fields))


def _records(
    path: AnyPath, format: str | None, options: ReadOptions, skipped: Counter[str], feed: Feed | None
) -> Iterator[Record]:
    with open_location(path) as (files, single):
        files = [replace(file, reject=feed.reject) for file in files] if feed else files
        records = records_of(redact_url(path), files, single, format, options, skipped)
        yield from feed.records(records, files[0].name if single else redact_url(path)) if feed else records


def records_of(
    path: str, files: list[Source], single: bool, format: str | None, options: ReadOptions, skipped: Counter[str]
) -> Iterator[Record]:
    with ExitStack() as stack:
        if not single:
            kept = [file for file in files if not PAPERWORK.fullmatch(file.file_name)]
            skipped["READMEs and licences"] += len(files) - len(kept)
            files = [file for file in kept if not file.has_suffix(".conf")]
            files = web_page.without_assets(files, skipped)
        if format:
            name = formats.canonical_name(format)
            if not (suffixes := formats.FORMATS[name].suffixes):
                raise PolyeventError(f"{path}: {name} is only written. Choose from: {', '.join(formats.READABLE)}.")
            chosen = [(name, file) for file in files if single or file.has_suffix(*suffixes)]
            if not chosen:
                raise PolyeventError(f"{path}: holds no {' or '.join(suffixes)} file. Check the path and the format.")
        else:
            chosen = recognise(path, files, options)
        by_format: dict[str, list[Source]] = {}
        for name, file in chosen:
            by_format.setdefault(name, []).append(file)
        apart = [stack.enter_context(open_sources(Path(each)))[0] for each in (options.texts, options.tokens) if each]
        names = {file.name for _, file in chosen}
        rest = [file for file in files if file.name not in names]
        others, used = list(chain(*apart, rest)), set[str]()
        readings = {
            name: Reading(options, sources, others, skipped, used, bool(format)) for name, sources in by_format.items()
        }
        is_mixed = len(readings) > 1
        for name, file in chosen:
            try:
                if not (name == "text" and file.name in used):
                    records = formats.load(name).read(file, readings[name])
                    if options.labels and name in ALWAYS_LISTING and not readings[name].survey(_has_arguments, name):
                        records = map(_without_arguments, records)
                    for record in _with_leading_columns(records, options) if options.leading_columns else records:
                        record.source = file if is_mixed else None
                        if options.labels and name in WITH_NESTED_FIELDS:
                            _find_labels(record, options, None if format else name)
                        yield record
            except PolyeventError as error:
                if not is_mixed:
                    raise
                remedy = f"To read only one of the folder's formats, name it with --from: {', '.join(readings)}."
                raise type(error)(f"{error} {remedy}") from error
        skipped[f"files that are not {' or '.join(readings)}"] += sum(file.name not in used for file in rest)


def _has_arguments(reading: Reading, format: str) -> bool:
    """Reads as far as the first argument. A pipe cannot be read twice, so its empty lists are taken as they are."""
    if not all(source.rereadable for source in reading.sources):
        return True
    trial = replace(reading, skipped=Counter(), used=set())
    records = (record for source in reading.sources for record in formats.load(format).read(source, trial))
    try:
        return any(mark.arguments for record in records for mark in record.marks or ())
    except PolyeventError:  # the real reading reports it, after the records before it
        return False


def _without_arguments(record: Record) -> Record:
    record.marks = record.marks and [mark._replace(arguments=None) for mark in record.marks]
    return record


def _with_leading_columns(records: Iterator[Record], options: ReadOptions) -> Iterator[Record]:
    """A column that no record has is a mistake, which is known only at the end."""
    missing, record = set(options.leading_columns), None
    for record in records:
        if record.marks or record.sentences:
            raise PolyeventError(f"{record.place}: its offsets point into one column. Give --text-column only once.")
        missing.difference_update(join_leading_columns(record, options))
        yield record
    if record and missing:
        raise no_column("text", min(missing), list(record.fields), record.place)


def _find_labels(record: Record, options: ReadOptions, recognised: str | None) -> None:
    """Labels among a record's fields are read if the user names them, and passed over only if they name the format."""
    if options.label_column:
        read_chosen_spans(record, options)
    elif recognised and record.marks is None and record.fields:
        refuse_unread_labels(record, recognised)


def _unique_id(record: Record, language: str | None, ids: SpillingDict, feed: Feed | None) -> str:
    """The record's id, unless its language has that already. `ids` has where each was used, and counts of repeats."""
    key, scope = record.id, f"{len(language)}:{language}" if language else " "
    if key is None or key == "":
        # From the text, so that it depends neither on the file's name nor on the other records.
        key = hashlib.blake2b(record.text.encode(), digest_size=8).hexdigest()
        if ids.get(scope + key) is not None:
            key = _numbered(f"{key}-", scope, ids)
    elif not isinstance(key, str) and (key := whole_id(key)) is None:
        raise PolyeventError(f"{record.place}: the id is {shown(record.id)}. Give a string or a whole number.")
    if record.source and (earlier := ids.get(scope + key)) and not earlier.startswith(record.source.name):
        key = f"{record.source.path}/{key}"  # each tool numbers its records from 1
    if (earlier := ids.get(scope + key)) is not None:
        problem = f"{record.place}: the id {shown(key)} was already used at {earlier}."
        if not feed:
            raise PolyeventError(f"{problem} Give each document its own.")
        feed.mark(record, "repeated id", problem)
        feed.set_aside(record, "id", key)
        key = _numbered(f"{key}#", scope, ids)
    ids[scope + key] = record.place
    return str(key)


def _numbered(stem: str, scope: str, ids: SpillingDict) -> str:
    """The next id that is free among `stem` with 2, 3 and so on."""
    counter = f"repeats {scope}{stem}"
    count = int(ids.get(counter) or 1) + 1
    while ids.get(f"{scope}{stem}{count}") is not None:
        count += 1
    ids[counter] = str(count)
    return f"{stem}{count}"
