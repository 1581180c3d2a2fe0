"""Telling a corpus's format from its file names and first records."""

import re
from contextlib import closing
from dataclasses import replace
from itertools import dropwhile, islice

from polyevent.corpora.formats import READABLE, by_suffix, formats_for_file, load
from polyevent.corpora.formats.json import doccano, labelstudio, tagged_tokens
from polyevent.corpora.formats.json.objects import Object, read_objects
from polyevent.corpora.formats.tabular.table_rows import text_heading
from polyevent.corpora.formats.token_per_line import columns, conll, conllu
from polyevent.corpora.records import ReadOptions
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

SAMPLE = 200  # records or lines
UNLABELLED = "unlabelled JSON"
TOOL_KEYS = {"annotation_id", "Comments", "answer"}  # Label Studio's, doccano's and Prodigy's
STANDOFF = ("ace", "ere", "brat", "tbf")  # a corpus in one of these has its texts among its files
XML_ROOTS = {
    "source_file": "ace",
    "deft_ere": "ere",
    "deft_ere_event_nuggets": "ere",
    "timeml": "timeml",
    "body": "cec",
}
# The keys that mark a layout, most specific first.
LAYOUTS = [
    ("wikievents", {"doc_id", "tokens", "sentences"}),
    ("oneie", {"tokens", "event_mentions"}),
    ("dygie", {"doc_key", "sentences"}),
    ("m2e2", {"words", "golden-event-mentions"}),
    ("duee", {"text", "event_list"}),
]


def recognise(name: object, sources: list[Source], options: ReadOptions) -> list[tuple[str, Source]]:
    """The files to read, each with its format. Those left out have no known format, or are another file's text."""
    named = [(key, source) for source in sources if (key := by_suffix(source.file_name, READABLE))]
    named = [(key, source) for key, source in named if key != "html"] or named  # beside a corpus, pages describe it
    annotated = {(source.path.parent, source.stem) for key, source in named if key in STANDOFF}
    has_token_tables = any(key == "tbf" for key, _ in named)
    recognised = []
    for key, source in named:
        is_annotated_text = key == "text" and (source.path.parent, source.stem) in annotated
        if not source.rereadable or key in STANDOFF or is_annotated_text:
            recognised.append((key, source))
        elif not (has_token_tables and source.has_suffix(".tab")):
            recognised.append((_by_content(key, source, options) or "", source))
    standoff = {key: source for key, source in recognised if key in STANDOFF}
    found = []
    for key, source in recognised:
        if key == "text" and standoff:  # brat reads its texts, and the others look theirs up
            key = "brat" if "brat" in standoff else ""
        if key == "brat" and re.fullmatch(r"EV-(train|dev|test)-\d+", standoff[key].stem):
            key = "bkee"
        if key:
            found.append((key, source))
    if not found:
        raise PolyeventError(
            f"{name}: {'cannot tell its format' if sources else 'holds no files'}. "
            f"Check the path, or name the format with --from: {', '.join(READABLE)}."
        )
    # An annotator's file of texts without spans has nothing to tell it by.
    is_export = (options.annotator or options.empty_is_negative) and any(key == "doccano" for key, _ in found)
    return [({UNLABELLED: "doccano" if is_export else "jsonl"}.get(key, key), source) for key, source in found]


def _by_content(key: str, source: Source, options: ReadOptions) -> str | None:
    if key == "jsonl":
        return _json_layout(source, options)
    if key == "text" and options.lines:
        return key
    if key == "text" and options.labels and any(source.beside(source.stem + suffix) for suffix in (".ann", ".a2")):
        return "brat"
    for name in formats_for_file(source.file_name, READABLE):
        if (recognises := getattr(load(name), "recognises", None)) and recognises(source, options):
            return name
    if key == "csv" and _names_tokens(source) and conll.recognises(source, options):
        return "conll"
    if key == "text" and _has_table_header(source, options):
        return "tsv"
    if key == "cec":
        root = re.search(r"<(\w+)", re.sub(r"(?s)<!--.*?-->", "", source.head(1 << 14)))
        return XML_ROOTS.get(root[1].lower()) if root else None
    return "conllu" if key in ("text", "tsv", "conll") and conllu.recognises(source, options) else key


def _names_tokens(source: Source) -> bool:
    header = re.split("[,;\t]", source.head().partition("\n")[0])
    return any(map(columns.TOKEN_NAME.fullmatch, header))


def _has_table_header(source: Source, options: ReadOptions) -> bool:
    """Spreadsheets save tab-separated tables as `.txt`."""
    header = source.head().partition("\n")[0].split("\t")
    return len(header) > 1 and all(len(cell.split()) < 4 for cell in header) and bool(text_heading(header, options))


def _json_layout(source: Source, options: ReadOptions) -> str:
    """The layout of the first record that has one. Unlabelled records of several layouts look like native ones."""
    has_records = False
    if source.reject:  # reading will report them
        source = replace(source, reject=lambda place, error: None)
    try:
        with closing(read_objects(source)) as items:
            for place, item in islice(items, SAMPLE):
                if layout := _layout(item, options, in_array=place.endswith(")")):
                    return layout
                has_records = True
    except PolyeventError:
        if not has_records:  # otherwise reading reports it, after the records before it
            raise
    return UNLABELLED


def _layout(item: Object, options: ReadOptions, in_array: bool) -> str | None:
    is_flat_task = labelstudio.is_flat(item)
    # An export may hold the triggers that were imported, and `tag`'s output an export's fields. `tag` writes lines,
    # and names its model last.
    after_model = dropwhile(lambda key: key != "polyevent_model", item)
    is_export = (is_flat_task and in_array) or not TOOL_KEYS.isdisjoint(after_model)
    if {"text", "triggers"} <= item.keys() and not is_export:
        return "jsonl"
    is_task = isinstance(item.get("data"), dict) and item.keys() & {"annotations", "completions", "predictions"}
    if is_task or is_flat_task or any(map(labelstudio.is_spans, item.values())):
        return "labelstudio"
    if layout := next((name for name, keys in LAYOUTS if keys <= item.keys()), None):
        return "jsonl" if options.text_column else layout
    if "answer" in item and item.keys() & {"spans", "_task_hash"}:
        return "prodigy"
    if tagged_tokens.fits(item, options):
        return "huggingface"
    spans = [item[key] for key in doccano.SPAN_KEYS if isinstance(item.get(key), list)]
    if any(doccano.is_span(each[0]) if each else "Comments" in item for each in spans):
        return "doccano"
    if options.text_column or "text" in item:
        return None
    if isinstance(item.get("content"), list):
        return "maven"
    return "fewfc" if "content" in item and "events" in item else None
