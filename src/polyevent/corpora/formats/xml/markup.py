"""XML, parsed without entity declarations and within limits, and the text of inline annotation."""

import html
from collections.abc import Callable, Collection
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from polyevent.corpora.records import Mark
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

MAX_SIZE = 16 << 20
MAX_ELEMENTS = 500_000
MAX_DEPTH = 100
PLACE = "@place"  # an attribute that no XML can have


def parse(source: Source, root: str | None = None, keep_case: bool = False) -> Element:
    """The tree, with names in lower case and each element's file and line in its PLACE attribute."""
    content = source.text(MAX_SIZE)
    body = content.lstrip()
    lines_before = content.count("\n", 0, len(content) - len(body))
    parser, builder = expat.ParserCreate(), TreeBuilder()
    depth = count = 0
    fold: Callable[[str], str] = str if keep_case else str.lower

    def here() -> str:
        return f"{source.name}:{parser.CurrentLineNumber + lines_before}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > MAX_DEPTH or count > MAX_ELEMENTS:
            raise PolyeventError(f"{here()}: over {MAX_DEPTH} levels or {MAX_ELEMENTS:,} elements. Split the document.")
        builder.start(fold(tag), {fold(key): value for key, value in attributes.items()} | {PLACE: here()})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(fold(tag))

    def refuse(name: str, *details: Any) -> None:
        raise PolyeventError(f"{here()}: the entity {name[:40]!r} is not expanded. Write its text in its place.")

    parser.buffer_text = True
    parser.specified_attributes = True  # a default in the DTD would be copied into every element
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise PolyeventError(
            f"{source.name}:{error.lineno + lines_before}: not XML ({problem}). Correct it."
        ) from error
    tree = builder.close()
    if root and tree.tag != root:
        raise PolyeventError(f"{source.name}: its root is <{tree.tag}>, not <{root}>. Check the file and the format.")
    return tree


def inline(
    tree: Element, tags: Collection[str], blocks: Collection[str], tidy: Callable[[str], str] = str
) -> tuple[str, dict[Element, Mark]]:
    """The text of a tree, with a line end after each block, and a mark with no type for each element of `tags`."""
    pieces: list[str] = []
    found: list[tuple[int, int, Element]] = []
    length = 0

    def add(text: str) -> None:
        nonlocal length
        if text:
            pieces.append(text)
            length += len(text)

    def visit(element: Element) -> None:
        start = length
        add(tidy(element.text or ""))
        for child in element:
            visit(child)
            tail = tidy(child.tail or "")
            if child.tag in blocks and pieces and not (pieces[-1][-1] + tail[:1]).endswith(("\n", " ")):
                add("\n")
            add(tail)
        if element.tag in tags:
            found.append((start, length, element))

    visit(tree)
    text = "".join(pieces)
    return text, {each: Mark(start, end, text[start:end], None, place=each.get(PLACE)) for start, end, each in found}


def standoff(element: Element, kind: str | None, text: str, span: tuple[int, int] | None) -> Mark:
    """The mark for an element that quotes `span` of a text whose entities are not decoded."""
    place, quoted = element.get(PLACE), element.findtext("mention_text", element.text)
    if span is None:
        return Mark.bad(f"<{element.tag}> gives no offsets. Add them.", place)
    if quoted and html.unescape(found := text[span[0] : span[1]]) == quoted:
        quoted = found
    return Mark(*span, quoted, kind, place=place)


def event_type(event: Element) -> str:
    return ":".join(filter(None, (event.get("type"), event.get("subtype"))))


def attributes_of(element: Element, *other_than: str) -> dict[str, str]:
    return {name: value for name, value in element.items() if name not in (PLACE, *other_than)}


def integers(element: Element, *names: str) -> list[int] | None:
    values = [element.get(name, "").strip() for name in names]
    return [int(value) for value in values] if all(value.isdecimal() and len(value) < 10 for value in values) else None
