"""Users' text, made fit for a terminal."""

from polyevent.document import Document, Trigger

MARGIN = 60
JOINERS = "\u200c\u200d"  # part of a word's spelling in Persian and in Indic scripts


def printable(text: str) -> str:
    """With a space for each line break or control character, so that text cannot steer the terminal."""
    return "".join(character if character.isprintable() or character in JOINERS else " " for character in text)


def _label(trigger: Trigger) -> str:
    attributes = (f"{name}={value}" for name, value in (trigger.attributes or {}).items())
    return "|".join([trigger.type, *attributes, *(f"{each.role}: {each.text}" for each in trigger.arguments or ())])


def excerpt(document: Document) -> str:
    """The text around its first trigger, with triggers written as [died|Life:Die|Victim: two men]."""
    text = document.text
    marks = sorted((*span, _label(trigger)) for trigger in document.triggers or () for span in trigger.spans)
    first, last = marks[0][:2] if marks else (0, 0)
    start, end = max(first - MARGIN, 0), last + 2 * MARGIN
    parts, done = ["…" if start else ""], start
    for left, right, kind in marks:
        if right > end:
            break
        if left < done:  # overlaps the one before
            parts.append(f"[+{text[left:right]}|{kind}]")
        else:
            parts.append(f"{text[done:left]}[{text[left:right]}|{kind}]")
            done = right
    return printable("".join([*parts, text[done:end], "…" if end < len(text) else ""]))
