"""Corpora of tokens: the text that they make, and triggers given as token ranges or as tags."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from polyevent.corpora.offsets import whole_number
from polyevent.corpora.records import Mark, argument_marks, shown
from polyevent.languages import UNSPACED

_LETTER = re.compile(r"[^\W\d_]")
TAG = re.compile(r"([BIESLUM])[-_](.+)", re.IGNORECASE)
BLANK = frozenset(("", "_", "-", "*"))  # what a column holds where it has no value


def full_tag(tag: str) -> str:
    """A tag that may lack its prefix (`Die`) or its type (`B`, `1`), with both."""
    if tag in BLANK or tag in ("O", "o", "0"):
        return "O"
    if tag in ("B", "I", "E", "S", "L", "U", "M", "1"):
        return f"{tag.replace('1', 'I')}-EVENT"
    if TAG.fullmatch(tag):
        return tag
    return f"{tag[-1]}-{tag[:-2]}" if tag[-2:] in ("-B", "_B", "-I", "_I") else f"I-{tag}"  # Korean corpora: Die_B


def separator(tokens: Sequence[str]) -> str:
    """A space, or nothing where a third of the words are in a script written without spaces.

    The script alone decides, so that offsets do not depend on whether the language was given.
    """
    if not UNSPACED.search("".join(tokens)):
        return " "
    unspaced = sum(1 for token in tokens if UNSPACED.search(token))
    return "" if 3 * unspaced >= sum(1 for token in tokens if _LETTER.search(token)) else " "


class Tokens:
    """Tokens placed in a text."""

    def __init__(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        self.text, self.starts, self.ends = text, starts, ends

    @classmethod
    def joined(cls, tokens: Sequence[str]) -> "Tokens":
        if not isinstance(tokens, list):
            raise TypeError(f"its tokens are {shown(tokens)}, not a list")
        gap = separator(tokens)
        starts = list(accumulate([len(token) + len(gap) for token in tokens], initial=0))
        return cls(gap.join(tokens), starts[:-1], [start - len(gap) for start in starts[1:]])

    @classmethod
    def within(cls, text: Any, tokens: Sequence[str]) -> "Tokens":
        """The tokens in their own text if they spell it out in order, and otherwise joined."""
        found = cls.placed(text, tokens) if isinstance(text, str) and isinstance(tokens, list) else None
        return found or cls.joined(tokens)

    @classmethod
    def placed(cls, text: str, tokens: Sequence[str]) -> "Tokens | None":
        starts, ends, at = [], [], 0
        for token in tokens:
            start = text.find(token, at)
            if start < 0 or text[at:start].strip():
                return None
            at = start + len(token)
            starts.append(start)
            ends.append(at)
        return None if text[at:].strip() else cls(text, starts, ends)

    @classmethod
    def stacked(cls, sentences: Sequence["Tokens"]) -> "Tokens":
        """Sentences, one to a line."""
        starts: list[int] = []
        ends: list[int] = []
        at = 0
        for sentence in sentences:
            starts += [start + at for start in sentence.starts]
            ends += [end + at for end in sentence.ends]
            at += len(sentence.text) + 1
        return cls("\n".join(sentence.text for sentence in sentences), starts, ends)

    def mark(
        self, first: Any, stop: Any, kind: Any, quoted: Any = None, place: str | None = None, noun: str = "trigger"
    ) -> Mark:
        """The trigger or argument on tokens `first` to `stop`, end excluded."""
        low, high = (first, stop) if type(first) is type(stop) is int else (whole_number(first), whole_number(stop))
        if low is None or high is None or not 0 <= low < high <= len(self.starts):
            fault = (
                f"{noun} {shown(quoted or kind)} is at tokens {shown(first)}-{shown(stop)}, "
                f"but there are {len(self.starts)}. Correct or remove it."
            )
            return Mark(0, 0, quoted, kind, place=place, fault=fault)
        start, end = self.starts[low], self.ends[high - 1]
        return Mark(start, end, self.text[start:end] if quoted is None else quoted, kind, place=place)

    def tagged(self, tags: Sequence[str], first: int = 0, places: Sequence[str] = ()) -> list[Mark]:
        """The triggers in the tags of the tokens from `first` on."""
        marks = []
        for start, stop, kind in _chunks(tags):
            mark = self.mark(first + start, first + stop, kind, place=places[start] if places else None)
            if kind is None:
                fault = f"the tag {shown(tags[start])} is not O, or B-, I-, E- or S- before a type. Correct it."
                mark = mark._replace(fault=fault)
            marks.append(mark)
        return marks

    def mentions(self, events: Any, entities: Any = None) -> list[Mark] | None:
        """The events in the layout that OneIE, WikiEvents and M2E2 share. An argument has a span, or an entity's id."""
        if events is None:
            return None
        entities = entities if isinstance(entities, list) else []
        by_id = {str(entity.get("id")): entity for entity in entities if isinstance(entity, dict)}

        def argument(item: Any) -> Mark:
            span = item if "start" in item else by_id[str(item["entity_id"])]
            return self.mark(span["start"], span["end"], item["role"], span.get("text"), noun="argument")

        def mention(event: Any) -> Mark:
            trigger = event["trigger"]
            mark = self.mark(trigger["start"], trigger["end"], event["event_type"], trigger.get("text"))
            return mark._replace(arguments=argument_marks(event.get("arguments"), argument))

        return list(map(mention, events))


def _chunks(tags: Sequence[str]) -> Iterator[tuple[int, int, str | None]]:
    """The token ranges and types in IOB1, IOB2, BIOES, BMES or BILOU tags. A tag that is none of these has no type."""
    first, kind = 0, None
    for index, tag in enumerate(tags):
        if tag == "O" and kind is None:
            continue
        match = TAG.fullmatch(tag)
        prefix, name = (match[1].upper(), match[2]) if match else ("O", None)
        if kind is not None and (prefix in "OBSU" or name != kind):
            yield first, index, kind
            kind = None
        if name is None:
            if tag not in ("O", "o"):
                yield index, index + 1, None
            continue
        if kind is None:
            first, kind = index, name
        if prefix in "ESLU":
            yield first, index + 1, name
            kind = None
    if kind is not None:
        yield first, len(tags), kind
