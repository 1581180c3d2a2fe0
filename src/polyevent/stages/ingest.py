"""The `ingest` stage: the training text, its labels and the gold data, each in a table of its own."""

import itertools
import logging
from collections import Counter
from dataclasses import replace

import pandas as pd

from polyevent.corpora.formats.tabular.parquet import write_documents
from polyevent.corpora.ingest.assemble import Corpus, assemble
from polyevent.corpora.ingest.scarcity import scarce_types, trigger_counts
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.corpora.ingest.splits import position, text_key
from polyevent.corpora.ingest.training_text import normalised_document
from polyevent.corpora.offsets import covered
from polyevent.corpora.supervision import Supervision, with_supervision
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.expansion.settings import expands
from polyevent.expansion.spare_text import with_spare_text
from polyevent.io.files import write_json
from polyevent.params import Params
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate, equal, not_empty, not_null, one_of, unique
from polyevent.stages.harness.outputs import output_folder
from polyevent.stages.harness.start_model import inherited

logger = logging.getLogger(__name__)

REHEARSED_CHARACTERS = 60_000


def run(params: Params) -> None:
    settings = params.section("ingest", IngestSettings)
    corpus = assemble(params.source, params.targets, settings, kept := inherited(params))
    new = [name for name in corpus.types if name not in kept.types]
    counts = trigger_counts(corpus.train + corpus.heldout, left_out=kept.types)
    if expands(params) and (scarce := scarce_types(new, counts, settings.hints_for(corpus.types))):
        corpus = replace(corpus, card=corpus.card | {"scarce_types": scarce})
    if expands(params) and (scarce or kept.types):
        corpus = with_spare_text(corpus, params.source)
    if kept.types:
        logger.info("Types kept: %s. New: %s.", ", ".join(kept.types), ", ".join(new) or "none")
        corpus = replace(corpus, card=corpus.card | {"kept_types": list(kept.types)})
        corpus = _with_source_to_rehearse(corpus, params.source)
    gate = Gate("ingest")
    gate.skipped.update(corpus.skipped)
    check_corpus(gate, corpus, params.source, bool(settings.types or kept.types))
    tables = {layout.TEXT: corpus.text, layout.TRAIN: corpus.train, layout.HELDOUT: corpus.heldout}
    tables = {path: [normalised_document(d, gate.skipped) for d in documents] for path, documents in tables.items()}
    tables |= {path: corpus.gold[split] for split, path in layout.GOLD.items()}
    with output_folder(layout.TEXT.parent) as folder:
        for path, documents in tables.items():
            write_documents(documents, folder / path.name)
        write_json(corpus.card, folder / layout.CORPUS_CARD.name)
        write_json(corpus.gold_card, folder / layout.GOLD_CARD.name)
        gate.record()
    _summarise(corpus, kept.types)


def _with_source_to_rehearse(corpus: Corpus, source: str) -> Corpus:
    """If the source has no labels, some of its text is translated instead, and the start model will label that."""
    if any(document.lang == source for document in corpus.train + corpus.heldout):
        return corpus
    texts = sorted((d for d in corpus.text if d.lang == source), key=lambda document: position(document, "rehearsal"))
    if not texts:
        raise PolyeventError(
            f"params.yaml: the source, {source}, has no text. Name some in ingest.corpora.{source}.unlabelled."
        )
    before = itertools.accumulate((len(document.text) for document in texts), initial=0)
    taken = [document for document, length in zip(texts, before, strict=False) if length < REHEARSED_CHARACTERS]
    unlabelled = [with_supervision(replace(document, triggers=()), Supervision(covers=())) for document in taken]
    return replace(corpus, train=unlabelled + corpus.train)


def _labelled(corpus: Corpus) -> dict[str, list[Document]]:
    return {"train": corpus.train, "heldout": corpus.heldout, **corpus.gold}


def check_corpus(gate: Gate, corpus: Corpus, source: str, has_keywords: bool = False) -> None:
    labelled = _labelled(corpus)
    documents = pd.DataFrame(
        [(table, d.lang, d.id, d.text) for table, rows in {"text": corpus.text, **labelled}.items() for d in rows],
        columns=["table", "lang", "id", "text"],
    )
    triggers = pd.DataFrame(
        [
            (table, d.lang, d.id, t.start, t.end, t.text, covered(d.text, t.spans), t.type)
            for table, rows in labelled.items()
            for d in rows
            for t in d.triggers or ()
        ],
        columns=["table", "lang", "id", "start", "end", "trigger", "text there", "type"],
    )
    remedy = (
        f"ingest.corpora.{source}.train needs two or more labelled documents that are not in dev or test, "
        "with triggers of types that are not dropped."
    )
    gate.check(
        "documents",
        documents,
        not_empty(remedy),
        not_null(*documents.columns),
        unique("table", "lang", "id", problem="an id is used twice. Give each document its own."),
    )
    gate.check(
        f"{source} training triggers",
        triggers[(triggers["table"] == "train") & (triggers["lang"] == source)],
        [] if has_keywords else not_empty(remedy),
    )
    gate.check(
        "triggers",
        triggers,
        not_null(*triggers.columns),
        equal("trigger", "text there", "a trigger does not match its text. Correct its offsets."),
        one_of("type", list(corpus.types), "a type is not in the schema. Map it, drop it or add it."),
    )
    arguments = pd.DataFrame(
        [
            (table, d.lang, d.id, a.start, a.end, a.text, covered(d.text, a.spans), a.role)
            for table, rows in labelled.items()
            for d in rows
            for t in d.triggers or ()
            for a in t.arguments or ()
        ],
        columns=["table", "lang", "id", "start", "end", "argument", "text there", "role"],
    )
    if len(arguments):
        problem = "an argument does not match its text. Correct its offsets."
        gate.check("arguments", arguments, not_null(*arguments.columns), equal("argument", "text there", problem))
    attributes = pd.DataFrame(
        [
            (table, d.lang, d.id, t.start, name or None, value or None)
            for table, rows in labelled.items()
            for d in rows
            for t in d.triggers or ()
            for name, value in (t.attributes or {}).items()
        ],
        columns=["table", "lang", "id", "start", "attribute", "value"],
    )
    if len(attributes):
        gate.check("attributes", attributes, not_null(*attributes.columns))
    sides = {
        "training and gold text": (corpus.text, [d for rows in corpus.gold.values() for d in rows]),
        "train and heldout text": (corpus.train, corpus.heldout),
    }
    for name, pair in sides.items():
        texts = [key for side in pair for key in dict.fromkeys((d.lang, text_key(d.text)) for d in side)]
        problem = "the same document is on both sides. Keep it on one."
        gate.check(name, pd.DataFrame(texts, columns=["lang", "text"]), unique("lang", "text", problem=problem))


def _summarise(corpus: Corpus, kept: tuple[str, ...]) -> None:
    texts = Counter(document.lang for document in corpus.text)
    for lang in dict.fromkeys(d.lang for rows in (corpus.text, *corpus.gold.values()) for d in rows):
        phrases = [f"{texts[lang]:,} training texts"]
        for table, rows in _labelled(corpus).items():
            if counts := [len(document.triggers or ()) for document in rows if document.lang == lang]:
                phrases.append(f"{table} {sum(counts):,} triggers in {len(counts):,}")
        logger.info("%s: %s", lang, "; ".join(phrases))
    scarce = corpus.card.get("scarce_types", ())
    if not (scarce or kept or any(document.triggers for document in corpus.heldout)):
        logger.warning("The held-out documents have no triggers to stop training by. Raise ingest.heldout.")
    learnt = {trigger.type for document in corpus.train for trigger in document.triggers or ()}
    if absent := [name for name in corpus.types if name not in (*learnt, *scarce, *kept)]:
        logger.warning("No training trigger has these types, so they will not be found: %s.", ", ".join(absent))
