"""ACE 2005: `.apf.xml` annotations of `.sgm` texts.

Offsets skip the SGML tags, count an entity such as `&amp;` as it is spelt, and include the end.
"""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from xml.etree.ElementTree import Element

from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

# The release is LANGUAGE/GENRE/PASS/FILE. The published splits use timex2norm in English, and adj elsewhere.
PASSES = ("timex2norm", "adj", "fp1", "fp2", "1p")
LANGUAGES = {"english": "en", "chinese": "zh", "arabic": "ar"}
_TAG = re.compile(r"<[^<>]+>")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    stem = re.sub(r"(?i)(\.apf)?\.xml$", "", source.file_name)
    if source.name not in reading.survey(_one_pass_each):
        reading.skipped["files of other annotation passes"] += 1
        return
    tree = markup.parse(source, "source_file")
    text = _TAG.sub("", reading.text_file(source, [f"{stem}.sgm", f"{stem}.SGM"]).text())
    by_id = {element.get("id"): element for element in tree.iter() if "id" in element.attrib}

    def span(element: Element, part: str, kind: str | None) -> Mark:
        characters = next(element.iterfind(f"{part}/*"), element)
        ends = markup.integers(characters, "start", "end")
        return markup.standoff(characters, kind, text, (ends[0], ends[1] + 1) if ends else None)

    marks = []
    for event in tree.iter("event"):
        attributes = markup.attributes_of(event, "id", "type", "subtype")
        for mention in event.iter("event_mention"):
            arguments = [
                span(each if len(each) else by_id.get(each.get("refid"), each), "extent", each.get("role"))
                for each in mention.iter("event_mention_argument")
            ]
            mark = span(mention, "anchor", markup.event_type(event))
            marks.append(mark._replace(arguments=arguments, attributes=attributes))
    folders = PurePath(source.name).parts[-4:-1]
    language = next((LANGUAGES[name.lower()] for name in folders if name.lower() in LANGUAGES), None)
    yield Record(source.name, stem, text, marks, language, trim=True)


def _one_pass_each(reading: Reading) -> set[str]:
    """The names of the files to read: each document's most reviewed pass, or the pass that the user chose."""
    wanted = (reading.options.annotator or "").lower()
    passes = {source.name: PurePath(source.name).parent.name.lower() for source in reading.sources}
    if wanted:
        if wanted not in passes.values():
            found = sorted(set(passes.values()))
            place = os.path.commonpath(list(passes))
            raise PolyeventError(f"{place}: no annotation pass is named {shown(wanted)}. Choose from {shown(found)}.")
        return {name for name, found in passes.items() if found == wanted}
    ranks = {name: PASSES.index(found) if found in PASSES else len(PASSES) for name, found in passes.items()}

    def document(name: str) -> tuple[PurePath, str]:
        return PurePath(name).parent.parent, PurePath(name).name

    best = {document(name): ranks[name] for name in sorted(ranks, key=ranks.__getitem__, reverse=True)}
    return {name for name, rank in ranks.items() if rank == best[document(name)]}
