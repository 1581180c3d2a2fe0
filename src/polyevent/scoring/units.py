"""Making sure that both sides' offsets count the same thing."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from polyevent.corpora.checking import Checker
from polyevent.corpora.formats.token_tables import TokenTable
from polyevent.corpora.records import Record
from polyevent.corpora.standoff import Standoff, as_mark, with_spans
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.scoring.pairing import Pair, key_label

log = logging.getLogger(__name__)


def check_texts(pairs: Sequence[Pair]) -> None:
    """Refuse texts that differ. Where only one side has the text, the other's triggers must be found in it."""
    checker = Checker(utf16=False, skipped=Counter())
    for pair in pairs:
        gold, predicted = pair.gold_document, pair.predicted_document
        if predicted is None:
            continue
        if _has_text(gold) and _has_text(predicted):
            if gold.text != predicted.text:
                at = next(n for n, (a, b) in enumerate(zip_longest(gold.text, predicted.text)) if a != b)
                raise PolyeventError(
                    f"document {key_label(pair.key)}: from offset {at}, the gold text is {gold.text[at : at + 20]!r} "
                    f"but the predicted text is {predicted.text[at : at + 20]!r}, so their offsets cannot be "
                    "compared. Make the predictions from the gold file's own text."
                )
            continue
        for side, bare, other in (("gold", gold, predicted), ("predicted", predicted, gold)):
            if _has_text(other) and not _in_tokens(bare):
                place = f"{side} document {key_label(pair.key)}, against the other side's text"
                marks = [as_mark(trigger, other.text, place) for trigger in bare.triggers or ()]
                checker.check(Record(place, bare.id, other.text), marks)
    checker.finish()
    if checker.messages:
        log.warning("%s It is scored at those offsets, like any others that do not match.", checker.messages[0])


def to_common_unit(pairs: Sequence[Pair], tables: Mapping[str, TokenTable] | None) -> tuple[str, Sequence[Pair]]:
    """The unit, and the pairs with their offsets in it: tokens if a side counts them or there are tables."""
    if tables is None and not any(_in_tokens(p.gold_document) or _in_tokens(p.predicted_document) for p in pairs):
        return "characters", pairs

    def converted(triggers: Sequence[Trigger], document: Document | None, pair: Pair) -> Sequence[Trigger]:
        if not triggers or _in_tokens(document):
            return triggers
        id_ = pair.gold_document.id
        if tables is None:
            raise PolyeventError(
                f"document {key_label(pair.key)} has character offsets, but other spans are token ids, such as t3. "
                "Name the folder of token tables with --tokens."
            )
        if id_ not in tables:
            raise PolyeventError(f"document {key_label(pair.key)} has no token table. Add {id_}.tab to the tables.")
        # A trigger that touches no token gets an empty span, which overlaps nothing.
        return [with_spans(t, tables[id_].tokens(t.spans) or [(t.start, t.start)]) for t in triggers]

    return "tokens", [
        p._replace(
            gold=converted(p.gold, p.gold_document, p), predicted=converted(p.predicted, p.predicted_document, p)
        )
        for p in pairs
    ]


def _has_text(document: Document) -> bool:
    return not isinstance(document, Standoff) or document.has_text


def _in_tokens(document: Document | None) -> bool:
    return isinstance(document, Standoff) and document.in_tokens
