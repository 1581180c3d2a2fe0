"""Checking every trigger and argument against its text, and the policy on those that fail."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import Any

from polyevent.corpora import offsets
from polyevent.corpora.offsets import Corrections, Miscount, Recount, Spans, covered, is_whole_words, whole_number
from polyevent.corpora.records import Mark, Record, fold_name, shown
from polyevent.document import Argument, Trigger
from polyevent.errors import PolyeventError

TOLERATED = 0.01  # bad annotations must stay under this share of a corpus
MAX_MESSAGES = 1000
MAX_UNQUOTED = 1000  # characters: a few bytes of offsets must not cost megabytes each
BAD = "bad annotations"
BAD_ARGUMENTS = "bad arguments"  # however many, they cost no trigger
FIRST_SAMPLED, THEN_EVERY = 1000, 20  # which spans are tried under other ways of counting


class _BadMark(Exception):
    """What is wrong with a mark. It carries the trigger if the mark says enough to be counted as gold."""

    def __init__(self, message: str, trigger: Trigger | None = None, text: str | None = None) -> None:
        super().__init__(message)
        self.trigger, self.text = trigger, text


class _Miscounts:
    """A span that the file does not quote can be wrong unnoticed. Many that are wrong in the same way cannot."""

    def __init__(self) -> None:
        self._seen = self._sampled = 0
        self._moved: Counter[Miscount] = Counter()
        self._mended: Counter[Miscount] = Counter()
        self._examples: dict[Miscount, str] = {}
        self._text, self._corrections = "", Corrections()

    def add(self, place: str, text: str, spans: Spans) -> None:
        self._seen += 1
        if self._seen > FIRST_SAMPLED and self._seen % THEN_EVERY:
            return
        self._sampled += 1
        if text is not self._text:
            self._text, self._corrections = text, offsets.corrections(text)
        is_sound = is_whole_words(text, spans)
        for miscount, correct in self._corrections.items():
            if (moved := correct(spans)) != spans:
                self._moved[miscount] += 1
                if not is_sound and is_whole_words(text, moved):
                    self._mended[miscount] += 1
                    if miscount not in self._examples:
                        self._examples[miscount] = (
                            f"{place}: a trigger at {spans[0][0]}-{spans[-1][1]} covers "
                            f"{shown(covered(text, spans))}, not the word {shown(covered(text, moved))}."
                        )

    def refuse(self) -> None:
        """If another way of counting makes whole words of most of the spans that it moves."""
        for miscount, count in self._mended.most_common():
            if 2 * count > self._moved[miscount] and count >= TOLERATED * self._sampled:
                tally = f"Of {self._sampled:,} checked, {count:,} miss in the same way." if count > 1 else ""
                alternative = "If the spans are right, quote each trigger's text beside its offsets."
                raise PolyeventError(" ".join(filter(None, (self._examples[miscount], tally, *miscount, alternative))))


class Checker:
    """Turns the marks of one corpus into triggers."""

    def __init__(self, utf16: bool, skipped: Counter[str]) -> None:
        self.utf16, self.skipped = utf16, skipped
        self.total = 0
        self.messages: list[str] = []
        self.argument_messages: list[str] = []
        self._miscounts = _Miscounts()

    def check(self, record: Record, marks: list[Mark]) -> tuple[tuple[Trigger, ...] | None, tuple[Trigger, ...]]:
        """A record's sound triggers, and the bad ones that can still be counted. Both are sorted and distinct.

        If none of its marks says that much, the record is not labelled, since it does have events.
        """
        text, length = record.text, len(record.text)
        from_utf16 = offsets.from_utf16(text)
        as_stated = not (record.trim or self.utf16)
        sound: list[Trigger] = []
        aside: list[Trigger] = []
        for mark in marks:
            start, end, quoted, kind, score, fragments, realis, place, fault, arguments, attributes = mark
            if (  # the usual case, kept quick
                as_stated
                and type(start) is type(end) is int
                and 0 <= start < end <= length
                and text[start:end] == quoted
                and type(kind) is str
                and kind == kind.strip() != ""
                and (score is None or (type(score) is float and math.isfinite(score)))
                and not (fragments or fault or quoted.isspace())
                and realis is arguments is attributes is None
            ):
                sound.append(Trigger(start, end, quoted, kind, score))
                continue
            try:
                sound.append(self._completed(self._trigger(mark, record, from_utf16), mark, record, from_utf16))
            except _BadMark as error:
                self._note(place or record.place, error, quoted is not None)
                if error.trigger:
                    aside.append(self._completed(error.trigger, mark, record, from_utf16))
                elif arguments:
                    self.skipped["arguments of bad triggers"] += len(arguments)
        self.total += len(marks)
        return self._distinct(sound) if sound or aside or not marks else None, self._distinct(aside)

    def finish(self) -> None:
        self._miscounts.refuse()
        bad = self.skipped[BAD]
        if bad and bad >= TOLERATED * self.total:
            tally = f" ({bad:,} of {self.total:,} annotations are bad; this is the first.)" if bad > 1 else ""
            raise PolyeventError(self.messages[0] + tally)

    def _note(self, place: str, fault: _BadMark, is_quoted: bool) -> None:
        self.skipped[BAD] += 1
        if len(self.messages) < MAX_MESSAGES:
            cause = ""
            # Finding the cause goes over the whole text several times.
            if fault.trigger and fault.text is not None and len(fault.text) * len(self.messages) < 10**8:
                cause = " " + offsets.likely_cause(
                    fault.text, fault.trigger.spans, fault.trigger.text if is_quoted else None
                )
            self.messages.append(f"{place}: {fault}{cause}")

    def _distinct(self, triggers: list[Trigger]) -> tuple[Trigger, ...]:
        if len(triggers) < 2:
            return tuple(triggers)
        by_key = {(t.start, t.end, t.type, t.fragments, t.realis or ""): t for t in reversed(triggers)}
        if len(by_key) < len(triggers):
            self.skipped["triggers listed twice"] += len(triggers) - len(by_key)
            repeats = defaultdict(list)
            for t in triggers:
                repeats[t.start, t.end, t.type, t.fragments, t.realis or ""].append(t)
            by_key = {key: merge_repeats(each, self.skipped) for key, each in repeats.items()}
        return tuple([by_key[key] for key in sorted(by_key)])

    def _completed(self, trigger: Trigger, mark: Mark, record: Record, from_utf16: Recount) -> Trigger:
        """With its attributes and sound arguments. If all are bad, they are not labelled, since it does have some."""
        if mark.arguments is None and not mark.attributes:
            return trigger
        sound = []
        for argument in mark.arguments or ():
            try:
                found = self._trigger(argument, record, from_utf16, is_argument=True)
                sound.append(Argument(found.start, found.end, found.text, found.type, found.score, found.fragments))
            except _BadMark as error:
                self.skipped[BAD_ARGUMENTS] += 1
                if len(self.argument_messages) < MAX_MESSAGES:
                    place = argument.place or mark.place or record.place
                    self.argument_messages.append(f"{place}: under trigger {shown(trigger.text)}, {error}")
        attributes, realis = self._attributes(mark.attributes), trigger.realis
        for name in [name for name in attributes if fold_name(name) == "realis"]:
            stated = attributes.pop(name)
            realis = realis or stated
            self.skipped["second values of an attribute"] += stated != realis
        arguments = tuple(sound) if sound or mark.arguments == [] else None
        trigger = replace(trigger, realis=realis, arguments=arguments, attributes=attributes)
        return merge_repeats([trigger], self.skipped)

    def _attributes(self, stated: Any) -> dict[str, str]:
        """From an object, or Parquet's list of pairs. A flag or a number becomes text, and a blank is no value."""
        is_pairs = type(stated) is list and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in stated)
        attributes = {}
        for name, value in stated.items() if isinstance(stated, dict) else stated if is_pairs else [("", stated)]:
            if isinstance(value, str | int | float) and str(name).strip():
                if word := str(value).lower() if isinstance(value, bool) else str(value).strip():
                    attributes[str(name).strip()] = word
            elif value is not None:
                self.skipped["attributes that are not a name with one value"] += 1
        return attributes

    def _trigger(self, mark: Mark, record: Record, from_utf16: Recount, is_argument: bool = False) -> Trigger:
        if mark.fault:
            raise _BadMark(mark.fault)
        text = record.text
        quoted = None if mark.text is None else str(mark.text)
        noun = "an argument" if is_argument else "a trigger"
        name = noun if quoted is None else f"{noun.split()[1]} {shown(quoted)}"
        spans = _spans(mark, name)
        if self.utf16 and not record.derived:
            spans = from_utf16(spans)
        if quoted is None and not (record.derived or is_argument):
            self._miscounts.add(mark.place or record.place, text, spans)
        where = ";".join(f"{start}-{end}" for start, end in spans)
        if any(start >= end for start, end in spans) or any(a[1] > b[0] for a, b in pairwise(spans)):
            raise _BadMark(f"{name} is at {where}, which is empty or out of order. Correct or remove it.")
        if not isinstance(mark.type, str) or not mark.type.strip():
            label, wanted = ("role", "a role") if is_argument else ("type", "an event type")
            raise _BadMark(f"{name} at {where} has the {label} {shown(mark.type)}. Give it the name of {wanted}.")
        if not isinstance(mark.realis, str | None):
            raise _BadMark(f'{name} at {where} has the realis {shown(mark.realis)}. Give a word, such as "Actual".')

        def at(spans: Spans, words: str) -> Trigger:
            fragments = tuple(spans) if len(spans) > 1 else ()
            score = _score(mark.score, name)
            return Trigger(spans[0][0], spans[-1][1], words, mark.type.strip(), score, fragments, mark.realis or None)

        if sum(min(end, len(text)) - start for start, end in spans) > max(MAX_UNQUOTED, len(quoted or "") * 2):
            raise _BadMark(f"{name} at {where} covers over {MAX_UNQUOTED:,} characters. Correct its offsets.")
        found = covered(text, spans)
        if spans[-1][1] > len(text):
            message = f"{name} is at {where}, but the text ends at {len(text)}"
            raise _BadMark(f"{message} and has {shown(found)} there.", at(spans, quoted or found), text)
        if quoted is None:
            other = spans if self.utf16 or text.isascii() else from_utf16(spans)
            if other != spans and is_whole_words(text, other) and not is_whole_words(text, spans):
                message = f"{name} at {where} covers {shown(found)}, not the word {shown(covered(text, other))}."
                raise _BadMark(f"{message} {offsets.UTF16.question}", at(spans, found))
        elif not _same_words(quoted, found):
            raise _BadMark(f"{name} is at {where}, but the text there is {shown(found)}.", at(spans, quoted), text)
        if found.isspace():
            raise _BadMark(f"{name} at {where} covers only white space. Correct or remove it.", at(spans, found))
        if record.trim and len(spans) == 1 and found != found.strip():
            start, found = spans[0][0] + len(found) - len(found.lstrip()), found.strip()
            spans = [(start, start + len(found))]
            self.skipped[f"spaces at the edge of {noun}"] += 1
        return at(spans, found)


def merge_repeats(triggers: list[Trigger], skipped: Counter[str]) -> Trigger:
    """One trigger for all the listings of an event, with a count of what they repeat or contradict."""
    merged = triggers[0].merged(*triggers[1:])
    if repeated := sum(len(trigger.arguments or ()) for trigger in triggers) - len(merged.arguments or ()):
        skipped["arguments listed twice"] += repeated
    kept = (merged.attributes or {}).items()
    if lost := sum(pair not in kept for trigger in triggers for pair in (trigger.attributes or {}).items()):
        skipped["second values of an attribute"] += lost
    return merged


def _same_words(quoted: str, found: str) -> bool:
    """Files quote a trigger with their own spacing: tokens rejoined, a line end as a space."""
    return quoted == found or (found == found.strip() and "".join(quoted.split()) == "".join(found.split()))


def _spans(mark: Mark, name: str) -> Spans:
    def offset(value: Any) -> int:
        if (number := whole_number(value)) is None:
            raise _BadMark(f"{name} has the offset {shown(value)}. Give its start and end as whole numbers from 0.")
        return number

    pairs = mark.fragments or [(mark.start, mark.end)]
    if not isinstance(pairs, list | tuple) or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
        raise _BadMark(f"{name} has the fragments {shown(pairs)}. Give a list of [start, end] pairs.")
    return [(offset(start), offset(end)) for start, end in pairs]


def _score(value: Any, name: str) -> float | None:
    score = offsets.finite_number(value)
    if score is None and value is not None:
        raise _BadMark(f"{name} has the score {shown(value)}. Give a number, or leave it out.")
    return score
