"""Telling a corpus's format from its file names and first records."""

import re
from contextlib import closing
from dataclasses import replace
from itertools import islice

from polyevent.corpora import conll, doccano, labelstudio
from polyevent.corpora.formats import READABLE, by_suffix, load, taking
from polyevent.corpora.json_records import Object, objects
from polyevent.corpora.records import ReadOptions
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

SAMPLE = 200  # records or lines
FILES_SAMPLED = 20  # of each kind, in a folder
STANDOFF = ("ace", "ere", "brat", "tbf")  # a corpus in one of these has its texts among its files
XML_ROOTS = {"source_file": "ace", "deft_ere": "ere", "timeml": "timeml", "body": "cec"}
# The keys that mark a layout, most specific first.
LAYOUTS = [
    ("jsonl", {"text", "triggers"}),
    ("minion", {"tokens", "labels"}),
    ("minion", {"tokens", "pageID"}),
    ("wikievents", {"doc_id", "tokens", "sentences"}),
    ("oneie", {"tokens", "event_mentions"}),
    ("dygie", {"doc_key", "sentences"}),
    ("m2e2", {"words", "golden-event-mentions"}),
    ("duee", {"text", "event_list"}),
    ("labelstudio", {"annotator", "annotation_id"}),
]


def recognise(name: object, sources: list[Source], options: ReadOptions) -> str:
    by_name: dict[str, list[Source]] = {}
    for source in sources:
        if suffix_format := by_suffix(source.file_name, READABLE):
            by_name.setdefault(suffix_format, []).append(source)
    found = {key: by_name[key][0] for key in STANDOFF if key in by_name}
    if not found:
        for key, files in by_name.items():
            for source in files[:FILES_SAMPLED]:
                if by_content := _by_content(key, source, options) if source.rereadable else key:
                    found.setdefault(by_content, source)
    if "jsonl" in found and len(by_name) == 1 and found.keys() & {"doccano", "duee"}:
        del found["jsonl"]  # their files of unlabelled texts have nothing to tell them by
    if len(found) > 1:
        examples = " and ".join(f"{key} ({source.path})" for key, source in found.items())
        raise PolyeventError(f"{name}: holds {examples}. Name one file or subfolder, or the format with --from.")
    if not found:
        if sources and len(by_name.get("jsonl", ())) == len(sources):
            return "jsonl"  # empty files
        raise PolyeventError(
            f"{name}: {'cannot tell its format' if sources else 'holds no files'}. "
            f"Check the path, or name the format with --from: {', '.join(READABLE)}."
        )
    key, source = found.popitem()
    return "bkee" if key == "brat" and re.fullmatch(r"EV-(train|dev|test)-\d+", source.stem) else key


def _by_content(key: str, source: Source, options: ReadOptions) -> str | None:
    if key == "jsonl":
        return _json_layout(source, options)
    for name in taking(source.file_name, READABLE):
        if (recognises := getattr(load(name), "recognises", None)) and recognises(source, options):
            return name
    if key not in ("text", "tsv", "cec", "conll"):
        return key
    with source.open() as stream:
        head = stream.read(1 << 14)
    if key == "cec":
        root = re.search(r"<(\w+)", re.sub(r"(?s)<!--.*?-->", "", head))
        return XML_ROOTS.get(root[1].lower()) if root else None
    lines = [line for line in head.splitlines()[: SAMPLE if len(head) < 1 << 14 else -1] if line.strip()]
    rows = [conll.cells(line) for line in lines if not (conll.is_comment(line) or line.startswith("-DOCSTART-"))]
    if rows and "\t_\t" in head and all(len(row) == 10 and row[0][:1].isdecimal() for row in rows):
        return "conllu"
    is_tagged = len(rows) > 2 and all(2 <= len(row) == len(rows[1]) and conll.is_tag(row[-1]) for row in rows[1:])
    return "conll" if is_tagged and any(row[-1] == "O" for row in rows) else key


def _json_layout(source: Source, options: ReadOptions) -> str | None:
    """The layout of the first record that has one. Unlabelled records of several layouts look like native ones."""
    found = None
    if source.reject:  # reading will report them
        source = replace(source, reject=lambda place, error: None)
    try:
        with closing(objects(source)) as items:
            for _, item in islice(items, SAMPLE):
                if layout := _layout(item, options):
                    return layout
                found = "jsonl"
    except PolyeventError:
        if found is None:  # otherwise reading reports it, after the records before it
            raise
    return found or ("jsonl" if source.reject else None)


def _layout(item: Object, options: ReadOptions) -> str | None:
    if isinstance(item.get("data"), dict) and item.keys() & {"annotations", "completions", "predictions"}:
        return "labelstudio"
    if layout := next((name for name, keys in LAYOUTS if keys <= item.keys()), None):
        return layout if layout == "labelstudio" or not options.text_column else "jsonl"
    if any(map(labelstudio.is_spans, item.values())):
        return "labelstudio"
    spans = [item[key] for key in doccano.SPAN_KEYS if isinstance(item.get(key), list)]
    if any(doccano.is_span(each[0]) if each else "Comments" in item for each in spans):
        return "doccano"
    if options.text_column or "text" in item:
        return None
    if isinstance(item.get("content"), list):
        return "maven"
    return "fewfc" if "content" in item and "events" in item else None
