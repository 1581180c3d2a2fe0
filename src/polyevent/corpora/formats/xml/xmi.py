"""UIMA CAS XMI, as INCEpTION and WebAnno export it. No type system is needed."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from polyevent.corpora.formats import layers
from polyevent.corpora.formats.xml import markup
from polyevent.corpora.records import Mark, Reading, ReadOptions, Record, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

_NOT_FEATURES = ("xmi:id", "sofa", "begin", "end", markup.PLACE)
_LINKS = {"Governor", "Dependent", "referenceType", "referenceRelation"}  # features of relations and chains
_TIMEML_LINK = re.compile(r"[TAS]LINKS?", re.IGNORECASE)  # these slots order events, and hold no arguments


def recognises(source: Source, options: ReadOptions) -> bool:
    return bool(re.search(r"<(xmi:XMI|typeSystemDescription)\s", source.head(1 << 14)))


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return layers.records(source, reading, _parse)


def _parse(source: Source) -> layers.Annotated | None:
    tree = markup.parse(source, keep_case=True)
    if tree.tag == "typeSystemDescription":  # exported beside the documents
        return None
    sofas = {sofa.get("xmi:id"): sofa.get("sofaString") for sofa in tree if sofa.tag.endswith(":Sofa")}
    texts = {text for text in sofas.values() if text is not None}
    if len(texts) != 1:
        raise PolyeventError(
            f"{source.name}: holds {len(texts)} texts (sofaString). Export one document a file, as XMI."
        )
    # An annotation that was deleted stays in the file while another refers to it, but leaves its view.
    members = {key for view in tree if view.tag.endswith(":View") for key in view.get("members", "").split()}
    by_id = {element.get("xmi:id", ""): element for element in tree}
    annotations = [
        _with_slots(_annotation(element, tree), by_id)
        for element in tree
        if "end" in element.attrib
        and _LINKS.isdisjoint(element.attrib)
        and (not members or element.get("xmi:id") in members)
    ]
    about = (element for element in tree if element.tag.endswith((":DocumentMetaData", ":DocumentAnnotation")))
    lang = next((element.get("language") for element in about), None)
    return layers.Annotated(texts.pop(), annotations, None if lang == "x-unspecified" else lang)


def _with_slots(annotation: layers.Annotation, by_id: dict[str, Element]) -> layers.Annotation:
    """A slot feature lists the ids of links, each with a role and a target."""
    slots = {}
    for feature, values in annotation.features.items():
        links = [by_id[key] for key in values[0].split() if key in by_id]
        if links and all(link.tag.endswith("Link") and "end" not in link.attrib for link in links):
            slots[feature] = [] if _TIMEML_LINK.fullmatch(feature) else [_argument(link, by_id) for link in links]
    return annotation._replace(slots=slots) if slots else annotation


def _argument(link: Element, by_id: dict[str, Element]) -> Mark:
    target, place = by_id.get(link.get("target", ""), link), link.get(markup.PLACE)
    target.attrib.setdefault("begin", "0")
    if (span := markup.integers(target, "begin", "end")) is None:
        return Mark.bad(f"the slot {shown(link.get('role'))} has no span as its target. Fill it or remove it.", place)
    return Mark(span[0], span[1], None, link.get("role"), place=place)


def _annotation(element: Element, tree: Element) -> layers.Annotation:
    prefix, _, name = element.tag.rpartition(":")
    package = tree.get(f"xmlns:{prefix}", prefix).removeprefix("http:///").removesuffix(".ecore").replace("/", ".")
    features = {key: [value] for key, value in element.items() if value and key not in _NOT_FEATURES}
    for child in element:  # a feature with several values
        features.setdefault(child.tag, []).append(child.text or "")
    element.attrib.setdefault("begin", "0")
    if (span := markup.integers(element, "begin", "end")) is None:
        raise PolyeventError(f"{element.get(markup.PLACE)}: <{element.tag}> needs whole numbers as its begin and end.")
    return layers.Annotation(f"{package}.{name}", span[0], span[1], features, element.attrib[markup.PLACE])
