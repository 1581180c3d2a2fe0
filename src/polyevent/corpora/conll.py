"""CoNLL columns: the token first and its IOB or BIOES tag last.

Comments carry what columns cannot, so that a written file reads back with the same text and triggers.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import IO, Any

from polyevent.corpora import blocks
from polyevent.corpora.json_records import loads
from polyevent.corpora.native import dumps, mark_of, trigger_json
from polyevent.corpora.records import Reading, Record, shown
from polyevent.corpora.sources import Source
from polyevent.corpora.tokens import TAG, Tokens
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.languages import UNSPACED_RANGES

logger = logging.getLogger(__name__)

_HEADER = re.compile(r"(.*\W)?(token|word|form)s?\W(.*\W)?(tag|label)s?\W*", re.IGNORECASE)
_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿،؛؟।\u2010-\u205e\u3001-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\ufeff"
_WORD = re.compile(rf"[^\s{_PUNCTUATION}{UNSPACED_RANGES}]+|\S")
_SENTENCE_END = re.compile(r"\s*\n|(?<=[。！？])|(?<=\w\w\w[.!?]) +[^\Wa-z\d]")


def cells(line: str) -> list[str]:
    if "\t" in line:
        return [cell.strip(" ") or cell for cell in line.rstrip("\t ").split("\t")]
    found = [cell for cell in line.split(" ") if cell]
    if len(found) == 1 and line[0] == " " and is_tag(found[0]):  # a space is a token where each character is one
        return [" ", *found]
    if len(found) == 1 and (match := re.fullmatch(r'("?)(.+)\1[,;]([^,;]+)', line)) and is_tag(match[3]):
        return [match[2], match[3]]
    return found


def is_tag(cell: str) -> bool:
    return cell in ("O", "o") or bool(TAG.fullmatch(cell))


def is_comment(line: str) -> bool:
    """`#` may also start a token."""
    return line.startswith("#") and (bool(re.match(r"# [\w ]+ =", line)) or not is_tag(cells(line)[-1]))


def read(source: Source, reading: Reading) -> Iterator[Record]:
    width = None
    for document in blocks.documents(source.lines(), source.name, is_comment):
        sentences = []
        for block in document:
            rows = block.rows
            if rows and width is None:
                rows = rows[1:] if len(rows[0][1]) < 200 and _HEADER.fullmatch(rows[0][1]) else rows
                width = len(cells(rows[0][1])) if rows else None
            if rows:
                sentences.append([(f"{source.name}:{number}", cells(line)) for number, line in rows])
        settings = document[0].settings
        if sentences or "text_json" in settings:
            yield _record(f"{source.name}:{document[0].line}", settings, sentences, width != 1, reading)


def _record(
    place: str, settings: dict[str, str], sentences: list[list[tuple[str, list[str]]]], tagged: bool, reading: Reading
) -> Record:
    def noted(key: str, kind: type, default: Any) -> Any:
        try:
            value = loads(settings[key]) if key in settings else default
        except ValueError:
            value = None
        if not isinstance(value, kind):
            raise PolyeventError(f"{place}: the comment {key} is {shown(settings[key])}. Restore or remove it.")
        return value

    words = [_words(sentence, tagged) for sentence in sentences]
    if "text_json" in settings:
        tokens = Tokens.placed(noted("text_json", str, ""), [word for sentence in words for word in sentence])
        if tokens is None:
            raise PolyeventError(f"{place}: the tokens do not spell the text_json comment. Restore or remove it.")
    else:
        tokens = Tokens.stacked([Tokens.joined(sentence) for sentence in words])
    key = noted("id_json", str, "") or settings.get("newdoc")
    if "newdoc" not in settings:
        key = settings.get("id") or settings.get("sent_id")
    record = Record(place, key, tokens.text, lang=settings.get("lang"), derived=True)
    if settings.get("labelled") != "no" and (tagged or not sentences):
        record.marks, first = [mark_of(item, reading) for item in noted("other_triggers", list, [])], 0
        for sentence in sentences:
            record.marks += tokens.tagged([row[-1] for _, row in sentence], first, [at for at, _ in sentence])
            first += len(sentence)
    return record


def _words(sentence: list[tuple[str, list[str]]], tagged: bool) -> list[str]:
    for place, row in sentence:
        if (len(row) > 1) != tagged:
            raise PolyeventError(f"{place}: {shown(' '.join(row))} has {len(row)} columns. Give a token and its tag.")
    numbered = all(len(row) > 2 and row[0].isdecimal() for _, row in sentence) and sentence[0][1][0] in ("0", "1")
    return [row[numbered] for _, row in sentence]


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    in_comments = 0
    for document in documents:
        in_tags, others = _taggable(document.triggers or ())
        in_comments += len(others)
        lines = [f"# newdoc id = {' '.join(document.id.split())}"]
        if " ".join(document.id.split()) != document.id:
            lines.append(f"# id_json = {dumps(document.id, document.id).decode()}")
        if document.lang:
            lines.append(f"# lang = {' '.join(document.lang.split())}")
        lines.append(f"# text_json = {dumps(document.text, document.id).decode()}")
        if document.triggers is None:
            lines.append("# labelled = no")
        if others:
            items = [trigger_json(replace(trigger, score=None, realis=None)) for trigger in others]
            lines.append(f"# other_triggers = {dumps(items, document.id).decode()}")
        lines += _rows(document.text, in_tags)
        out.write(("\n".join(lines).rstrip("\n") + "\n\n").encode())
    if in_comments:
        logger.warning("Overlapping or discontinuous triggers, kept in comments and not in tags: %s.", in_comments)


def _taggable(triggers: Iterable[Trigger]) -> tuple[list[Trigger], list[Trigger]]:
    in_tags: list[Trigger] = []
    others: list[Trigger] = []
    for trigger in sorted(triggers, key=lambda trigger: trigger.start):
        overlaps = bool(in_tags) and trigger.start < in_tags[-1].end
        is_plain = trigger.text == trigger.text.strip() and trigger.type.isprintable()
        (others if overlaps or trigger.fragments or not is_plain else in_tags).append(trigger)
    return in_tags, others


def _rows(text: str, triggers: list[Trigger]) -> Iterator[str]:
    """Tokens, cut wherever a trigger starts or ends."""
    cuts = [0, *(edge for trigger in triggers for edge in (trigger.start, trigger.end)), len(text)]
    for index, (start, end) in enumerate(pairwise(cuts)):
        for position, word in enumerate(_WORD.finditer(text, start, end)):
            tag = f"{'I' if position else 'B'}-{triggers[index // 2].type}" if index % 2 else "O"
            yield f"{word[0]}\t{tag}"
            if (tag == "O" or word.end() == end) and _SENTENCE_END.match(text, word.end()):
                yield ""
