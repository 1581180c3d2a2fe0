"""Rich ERE: event mentions in XML, with offsets that count every character of the source, tags included."""

import re
from collections.abc import Iterator

from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Reading, Record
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
    marks = []
    for mention in tree.iter("event_mention"):
        trigger = next(mention.iterfind("trigger"), mention)
        extent = markup.integers(trigger, "offset", "length")
        marks.append(markup.standoff(trigger, mention, text, (extent[0], sum(extent)) if extent else None))
    yield Record(source.name, stem, text, marks, trim=True)
