"""Rich ERE: event mentions in XML, with offsets that count every character of the source, tags included."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Mark, Reading, Record
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

TEXT_SUFFIXES = (".txt", ".xml", ".cmp.txt", ".mp.txt", ".mpdf.xml")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    tree = markup.parse(source)
    if not tree.tag.startswith("deft_ere"):  # TAC KBP's is <deft_ere_event_nuggets>
        raise PolyeventError(f"{source.name}: its root is <{tree.tag}>, not <deft_ere>. Check the file and the format.")
    stem = re.sub(r"(?i)(\.(rich_ere|event_hoppers|event_nuggets))?\.xml$", "", source.file_name)
    names = [key + suffix for key in (stem, tree.get("doc_id", stem)) for suffix in TEXT_SUFFIXES]
    text = reading.text_file(source, names).text()
    by_id = {element.get("id"): element for tag in ("entity_mention", "filler") for element in tree.iter(tag)}

    def span(element: Element, kind: str | None) -> Mark:
        extent = markup.integers(element, "offset", "length")
        return markup.standoff(element, kind, text, (extent[0], sum(extent)) if extent else None)

    marks = []
    for mention in tree.iter("event_mention"):
        arguments = [
            span(by_id.get(each.get("entity_mention_id") or each.get("filler_id", ""), each), each.get("role"))
            for each in mention.iter("em_arg")
        ]
        mark = span(next(mention.iterfind("trigger"), mention), markup.event_type(mention))
        attributes = markup.attributes_of(mention, "id", "type", "subtype")
        marks.append(mark._replace(arguments=arguments, attributes=attributes))
    yield Record(source.name, stem, text, marks, trim=True)
