"""The Chinese Emergency Corpus: inline `<Denoter>` elements, in XML that is indented even inside sentences."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Mark, Reading, Record
from polyevent.corpora.sources import Source

BLOCKS = ("title", "reporttime", "paragraph")
ROLES = ("time", "location", "participant", "object", "means")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    tree = markup.parse(source, "body")
    text, spans = markup.inline(tree, ("denoter", *ROLES), BLOCKS, _unindented)
    # Events nest, and an inner one comes later, so each element is left with the nearest.
    events = {element: event for event in tree.iter("event") for element in event.iter()}
    arguments: dict[Element | None, list[Mark]] = {event: [] for event in [None, *events.values()]}
    for element, mark in spans.items():
        if element.tag in ROLES:
            arguments[events.get(element)].append(mark._replace(type=element.tag.title()))
    marks = []
    for element, mark in spans.items():
        if element.tag == "denoter":
            if (event := events.get(element)) is not None:
                mark = mark._replace(arguments=arguments[event], attributes=markup.attributes_of(event, "eid"))
            marks.append(mark._replace(type=element.get("type")))
    if reading.options.labels:
        reading.skipped["arguments outside any event"] += len(arguments[None])
    yield Record(source.name, reading.file_id(source), text, marks, derived=True, trim=True)


def _unindented(text: str) -> str:
    return "".join(line.strip() for line in text.split("\n"))
