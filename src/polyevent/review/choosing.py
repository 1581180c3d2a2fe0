"""From a stream of documents to a batch: one pass makes a shortlist, which the model then reads and ranks."""

import heapq
import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from polyevent.detectors.tag_arguments import Languages, checked_documents
from polyevent.detectors.tagger import Tagger
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.review.pool import new_passages
from polyevent.review.ranking import FAINT, Ranking, doubts_of, per_effort
from polyevent.review.repeats import ChosenTexts, KnownTexts

log = logging.getLogger(__name__)

SHORTLIST = 10  # passages that the model reads for each one that is chosen
SMALLEST_SHORTLIST = 4000
EXPLORED_SHARE = 0.1  # of a batch is drawn at random, for the events that the model has no inkling of
UNREAD = "in a language that the model did not learn"

Heap = list[tuple[float, str, Document]]


@dataclass(frozen=True)
class Batch:
    passages: list[Document]  # their triggers are the model's suggestions
    sample: list[Document]  # drawn at random, without suggestions
    types: list[str]
    model: str


def choose(
    model: Tagger,
    texts: Iterable[str | Document],
    n: int,
    *,
    lang: Languages = None,
    sample: int = 0,
    exclude: Iterable[str | Document] = (),
    screen: Tagger | None = None,
) -> Batch:
    """The `n` passages of `texts` that are most worth correcting, and `sample` others at random.

    Copies, near-copies and parts of `exclude` are left out, and the words that are triggers there count for less. A
    fast model reads every passage. Any other reads a shortlist, of which the fast model `screen` picks half; the rest
    of it is drawn at random.
    """
    if min(n, sample) < 0 or n + sample == 0:
        raise PolyeventError(f"{n} passages and a sample of {sample} were asked for. Give a count such as -n 100.")
    labelled = Counter[str]()
    known = KnownTexts(_counting_triggers([exclude] if isinstance(exclude, str | Document) else exclude, labelled))
    left_out = Counter[str]()
    passages = new_passages(checked_documents(model.card, texts, lang), known, left_out)
    screen = model if model.card.method == "fast" else screen
    size = max(SHORTLIST * n, SMALLEST_SHORTLIST) + 2 * sample
    drawn, screened, total = _shortlist(passages, model, screen, size, left_out)

    tagged = list(model.tag([*drawn, *screened], threshold=FAINT, warn=False))
    read = [passage for passage in tagged if passage.triggers is not None]
    left_out[UNREAD] += len(tagged) - len(read)
    at_random = [passage for passage in tagged[: len(drawn)] if passage.triggers is not None]
    ranking = Ranking(read, model, at_random, labelled)

    chosen_texts = ChosenTexts()
    new_at_random = (passage for passage in at_random if chosen_texts.add_if_new(passage.text))
    set_aside = list(itertools.islice(new_at_random, sample))
    explored = list(itertools.islice(new_at_random, int(EXPLORED_SHARE * n)))
    best = []
    for passage in itertools.islice((p for p in ranking if chosen_texts.add_if_new(p.text)), n - len(explored)):
        ranking.taken(passage)
        best.append(passage)

    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in (+left_out).items())
    if not (best or explored or set_aside):
        raise PolyeventError(f"No passage is left to review ({reasons or 'the input has no text'}). Give other text.")
    log.info(
        "New passages: %s. The model ranked %s.%s", f"{total:,}", f"{len(read):,}", reasons and f" Left out: {reasons}."
    )
    if (found := len(best) + len(explored) + len(set_aside)) < n + sample:
        log.warning("Only %s of the %s passages asked for differ enough. Give more text.", found, n + sample)
    suggested = map(_with_bare_triggers, model.tag([*best, *explored], trust_lang=True))
    return Batch(list(suggested), [replace(passage, triggers=None) for passage in set_aside], model.types, model.name)


def _counting_triggers(texts: Iterable[str | Document], words: Counter[str]) -> Iterator[str]:
    for text in texts:
        if isinstance(text, Document):
            words.update(trigger.text.casefold() for trigger in text.triggers or ())
        yield text if isinstance(text, str) else text.text


def _shortlist(
    passages: Iterable[Document], model: Tagger, screen: Tagger | None, size: int, left_out: Counter[str]
) -> tuple[list[Document], list[Document], int]:
    """Passages in random order; others that the screen doubts, from each language and type in turn; the pool's size."""
    at_random: Heap = []
    doubtful: dict[tuple[str, str], Heap] = defaultdict(list)
    passages, to_screen = itertools.tee(passages)
    total = 0
    for passage, tagged in zip(
        passages, screen.tag(to_screen, threshold=FAINT, warn=False) if screen else to_screen, strict=True
    ):
        if screen is model and tagged.triggers is None:
            left_out[UNREAD] += 1
            continue
        total += 1
        _keep(at_random, size, 0, passage)
        if screen and (doubts := doubts_of(tagged, screen)):
            worth = per_effort(sum(doubt.amount for doubt in doubts), passage)
            _keep(doubtful[tagged.lang or "", max(doubts).type], size, worth, passage)
    drawn = [passage for _, _, passage in sorted(at_random, reverse=True)]
    half = {passage.id for passage in drawn[: size // 2]}
    turns = itertools.zip_longest(*(sorted(doubtful[key], reverse=True) for key in sorted(doubtful)))
    screened = [entry[2] for turn in turns for entry in turn if entry and entry[1] not in half]
    screened = screened[: size * 5 if screen is model else size // 2]
    if screen is not model and total > size:
        drawn = drawn[: size - len(screened)]
    drawn_ids = {passage.id for passage in drawn}
    return drawn, [passage for passage in screened if passage.id not in drawn_ids], total


def _keep(heap: Heap, size: int, worth: float, passage: Document) -> None:
    (heapq.heappush if len(heap) < size else heapq.heappushpop)(heap, (worth, passage.id, passage))


def _with_bare_triggers(passage: Document) -> Document:
    """Only spans and types are reviewed, so nothing else that the model says may come back as a label."""
    return replace(
        passage, triggers=tuple(Trigger(t.start, t.end, t.text, t.type, t.score) for t in passage.triggers or ())
    )
