"""TimeML: inline `<EVENT>` elements, whose `class` is the type."""

from collections.abc import Iterator

from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Record]:
    tree = markup.parse(source, "timeml")
    body = next(tree.iter("text"), tree)
    if len(list(body.iter("event"))) < len(list(tree.iter("event"))):  # some corpora annotate the headline too
        body = tree
    text, events = markup.inline(body, ["event"], ("s", "p", "title", "text"))
    marks = [mark._replace(type=event.get("class", "EVENT")) for event, mark in events.items()]
    yield Record(source.name, reading.file_id(source), text, marks, derived=True, trim=True)
