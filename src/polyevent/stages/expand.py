"""The `expand` stage: where labels are few, it labels sentences of the unlabelled source text. Otherwise none."""

import functools
import logging

from polyevent.corpora.formats.tabular.parquet import read_documents, write_documents
from polyevent.corpora.ingest.scarcity import trigger_counts
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.detectors.examples import with_parses
from polyevent.document import Document
from polyevent.expansion.drafts import trigger_words
from polyevent.expansion.keywords import plain_subtype, with_translations
from polyevent.expansion.settings import ExpandSettings
from polyevent.io.files import read_json, write_json
from polyevent.lexicon.dictionaries.merging import load_dictionary
from polyevent.lexicon.settings import AlignSettings
from polyevent.params import Params
from polyevent.parsing.table import read_parses
from polyevent.report.terminal import printable
from polyevent.stages.harness import layout

log = logging.getLogger(__name__)

WORDS_LOGGED = 8


def run(params: Params) -> None:
    card = read_json(layout.CORPUS_CARD)
    scarce = card.get("scarce_types", [])
    documents = _expanded(params, card["types"], scarce) if scarce else []
    found = trigger_words(trigger for document in documents for trigger in document.triggers or ())
    write_documents(documents, layout.MODEL_LABELLED)
    write_json({name: dict(found[name].most_common()) for name in scarce}, layout.EXPANSION)
    for name in scarce:
        words = ", ".join(word for word, _ in found[name].most_common(WORDS_LOGGED)) or "none. Give it keywords"
        log.info("%s", printable(f"{name}: {found[name].total():,} model-labelled triggers: {words}"))


def _expanded(params: Params, types: list[str], scarce: list[str]) -> list[Document]:
    # Imported here, so that a run with ample labels does not wait for torch.
    from polyevent.compute.devices import choose_device
    from polyevent.encoders.encoder import Encoder
    from polyevent.expansion.expanding import ExpansionData, expand

    source, settings, parses = params.source, params.section("expand", ExpandSettings), read_parses(layout.PARSED)

    train, heldout = read_documents(layout.TRAIN), read_documents(layout.HELDOUT)
    labelled = {document.id for document in train + heldout if document.lang == source}
    unlabelled = [d for d in read_documents(layout.TEXT) if d.lang == source and d.id not in labelled]
    hints, align = params.section("ingest", IngestSettings).hints_for(types), params.section("align", AlignSettings)
    keywords = with_translations(hints, source, params.targets, lambda lang: load_dictionary(align.legs(source, lang)))
    counts = trigger_counts(train)
    keywords |= {name: [plain_subtype(name)] for name in scarce if not (counts[name] or keywords.get(name))}
    descriptions = {name: hint.description for name, hint in hints.items() if hint.description}
    parsed = functools.partial(with_parses, parses=parses)
    data = ExpansionData(
        source, types, scarce, parsed(train), parsed(heldout), parsed(unlabelled), keywords, descriptions
    )
    return expand(data, Encoder.load(settings.encoder).to(choose_device(params.device)), settings.words)
