"""From the translated corpus and any target labels to a model."""

import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from polyevent.corpora.supervision import supervision_of
from polyevent.detectors.card import LanguageCard, NetworkCard
from polyevent.detectors.examples import Divider, Example, Parsed, batches_of, training_examples
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.arguments.inventory import attribute_counts, roles_by_type
from polyevent.detectors.neural.exits import Exits
from polyevent.detectors.neural.fitting import Trainer
from polyevent.detectors.neural.inheritance import inherit_arguments, inherit_labels, inherit_network
from polyevent.detectors.neural.mixture import Mixture
from polyevent.detectors.neural.model import NeuralModel
from polyevent.detectors.neural.network import PREDICTION_WORDS, Detector
from polyevent.detectors.neural.plugins import body_of
from polyevent.detectors.neural.readers import EncoderReader, VectorReader
from polyevent.detectors.neural.rehearsal import Rehearsal, copy_labels
from polyevent.detectors.neural.reordering import movable_words
from polyevent.detectors.neural.rewriting import ENDING_SHARE
from polyevent.detectors.neural.selector import CandidateBatch, Selector
from polyevent.detectors.neural.settings import (
    DEFAULT_THRESHOLDS,
    THRESHOLD_KEYS,
    EncoderSettings,
    Start,
    StaticSettings,
    TrainSettings,
)
from polyevent.detectors.tagger import with_triggers
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.parsing import Parser
from polyevent.scoring import score


@dataclass
class TrainingData:
    source: str
    types: list[str]
    translated: dict[str, list[Example]]  # by target
    labelled: list[Parsed]  # source and target documents
    heldout: list[Parsed]  # source documents
    start: Start | None = None
    rehearsal: Rehearsal = field(default_factory=Rehearsal)  # labelled by the start model

    @property
    def other_languages(self) -> list[str]:
        """The targets, and any further languages that have labels."""
        labelled = (document.lang or self.source for document, _ in self.labelled)
        return [lang for lang in dict.fromkeys([*self.translated, *labelled]) if lang != self.source]


@dataclass
class Trained:
    model: NeuralModel
    selector: Selector
    history: list[dict[str, Any]]
    outside_arguments: int = 0  # not learnt, since they are not in their trigger's sentence


def train(
    data: TrainingData,
    space: SharedSpace,
    settings: TrainSettings,
    method: str,
    load_parser: Callable[[str], Parser],
    *,
    seed: int,
    device: torch.device,
    checkpoint: Path | None = None,
) -> Trained:
    method_settings = settings.of(method)
    _make_repeatable(seed, device)
    model = _untrained(data, space, method_settings, settings, load_parser, device)
    if data.start:
        inherit_network(model, data.start)
        data = replace(data, labelled=list(data.rehearsal.labelled))
        copy_labels(_examples(model, [*data.labelled, *data.rehearsal.guessed], data.source), data.translated.values())
    selector = Selector(space.dimensions(), settings.selector).to(device)
    if settings.detector == "features" or settings.detector_file:  # no other detector can read tags
        _copy_tags(_examples(model, data.labelled, data.source), data.translated.values())
    mixture = Mixture(
        list(data.translated.values()) if settings.translated_weight else [],
        [example for lang in data.other_languages for example in _examples(model, data.labelled, lang)],
        [example for lang in model.dividers for example in _examples(model, data.rehearsal.unlabelled, lang)],
    )
    if not (mixture.translated or mixture.labelled):
        raise PolyeventError(
            "params.yaml: train.lambda is 0 and no target labels are used. Raise it, or ingest.target_labels."
        )

    head, outside = _argument_head(model, data, settings, mixture, method_settings.dropout)
    counts = mixture.labelled_counts()
    for lang in data.other_languages:
        model.card.languages[lang].labelled_sentences = counts[lang]

    heldout, parses = [document for document, _ in data.heldout], [sentences for _, sentences in data.heldout]

    def heldout_f1() -> float:
        return covered_f1(heldout, model.find_parsed(heldout, parses, data.source))

    trainer = Trainer(
        model.detector, selector, space, method_settings, settings.translated_weight, seed, heldout_f1, checkpoint, head
    )
    trainer.heldout_triggers = sum(len(document.triggers or ()) for document in heldout)
    history = trainer.fit(mixture)
    if model.card.int8:
        trainer.measure_ranges(mixture)
    model.card.training = {"seed": seed, "heldout_f1": trainer.final_f1, **_described(settings, method)}
    if head is not None:
        model.describer = Describer(model.card, head.weights())
    return Trained(model, selector, history, outside)


def covered_f1(heldout: Sequence[Document], found: Iterable[Iterable[Trigger]]) -> float:
    """Each document is scored on the types that its corpus covers."""

    def covered(document: Document, triggers: Iterable[Trigger] | None) -> Document:
        return with_triggers(document, (t for t in triggers or () if supervision_of(document).looked_for(t.type)))

    return score([covered(d, d.triggers) for d in heldout], list(map(covered, heldout, found))).f1 if heldout else 0.0


def _make_repeatable(seed: int, device: torch.device) -> None:
    if device.type == "cuda":  # the CPU kernels used here are repeatable as they are
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    torch.manual_seed(seed)


def _untrained(
    data: TrainingData,
    space: SharedSpace,
    settings: StaticSettings | EncoderSettings,
    shared: TrainSettings,
    load_parser: Callable[[str], Parser],
    device: torch.device,
) -> NeuralModel:
    reader: EncoderReader | VectorReader
    shortcuts, depths = False, []
    if isinstance(settings, EncoderSettings):
        from polyevent.encoders.encoder import Encoder

        encoder = Encoder.load(settings.name, settings.dropout, settings.layer_share)
        encoder.freeze(settings.frozen_share)
        if shortcuts := settings.shortcuts and encoder.adapter.packed:
            depths = list(range(1, encoder.network.config.num_hidden_layers))
        exits = Exits(depths, encoder.width) if depths else None
        reader = EncoderReader(encoder, exits, {lang: space.frequent(lang, ENDING_SHARE) for lang in data.translated})
        hidden = reader.width
    else:
        if no_vectors := set(data.other_languages) - set(data.translated):
            raise PolyeventError(
                f"params.yaml: ingest.labelled_languages has {min(no_vectors)}, but liu2019 has vectors only for its "
                "targets. Add it to targets, or use `method: encoder`."
            )
        reader, hidden = VectorReader(space, device), settings.hidden
    method, languages = "encoder" if isinstance(settings, EncoderSettings) else "liu2019", {}
    for lang in (data.source, *data.other_languages):
        divider = Divider.learn(parsed for parsed in data.labelled if parsed[0].lang == lang)
        languages[lang] = LanguageCard(
            parser="", threshold=DEFAULT_THRESHOLDS[method], pieces=divider.pieces, whole=sorted(divider.whole)
        )
    spans = [[(t.start, t.end) for t in document.triggers or ()] for document, _ in data.labelled]
    repeated = sum(len(group) - len(set(group)) for group in spans)
    card = NetworkCard(
        method=method,
        source=data.source,
        targets=list(data.translated),
        types=data.types,
        several_types=repeated > 0.01 * sum(map(len, spans)),
        detector=shared.detector,
        exits=depths,
        int8=shortcuts,
        graph_layers=settings.graph_layers,
        hidden=hidden,
        languages=languages,
    )
    body = body_of(shared.detector, shared.detector_file)
    return NeuralModel(card, Detector(reader, card, body, settings.dropout).to(device), load_parser)


def _examples(model: NeuralModel, parsed: Sequence[Parsed], lang: str) -> list[Example]:
    in_language = ((document, sentences) for document, sentences in parsed if document.lang == lang)
    return [example for pair in in_language for example in training_examples(*pair, lang, model.dividers[lang])]


def _argument_head(
    model: NeuralModel, data: TrainingData, settings: TrainSettings, mixture: Mixture, dropout: float
) -> tuple[ArgumentHead | None, int]:
    """A head for the labels' roles and attributes, if any, and the number of arguments outside their sentence.

    The card gains the roles and attributes, and the mixture the source's events.
    """
    card, reader = model.card, model.detector.reader
    documents = [document for document, _ in data.labelled if document.lang != data.source or mixture.translated]
    card.roles = roles_by_type(documents) if settings.arguments else {}
    card.attributes = attribute_counts(documents) if settings.attributes else {}
    if data.start:
        inherit_labels(card, data.start, settings)
    if not (card.roles or card.attributes):
        return None, 0
    originals = _examples(model, data.labelled, data.source) if mixture.translated else []
    events = [event for example in (*originals, *mixture.labelled) for event in example.events]
    labelled = sum(len(trigger.arguments or ()) for document in documents for trigger in document.triggers or ())
    outside = labelled - sum(len(event.arguments or ()) for event in events) if card.roles else 0
    languages = {example.lang for example in mixture.labelled if any(event.arguments for event in example.events)}
    card.argument_languages = sorted(languages.union(data.start.card.argument_languages if data.start else ()))
    mixture.movable = movable_words(originals)
    mixture.labelled = [*mixture.labelled, *_copy_events(originals, mixture.translated)]
    head = ArgumentHead(card, reader.width, dropout)
    if data.start:
        inherit_arguments(head, data.start)
    return head.to(reader.device), outside


def _copy_events(originals: list[Example], translations: Iterable[Sequence[Example]]) -> list[Example]:
    """Word-by-word translations take their source sentence's events. Gives the sentences that have no such translation.

    A sentence translator moves words about, so its output teaches triggers alone.
    """
    by_place = {example.place: example for example in originals if example.events}
    left = dict(by_place)
    for example in itertools.chain.from_iterable(translations):
        if (original := by_place.get(example.place)) and original.lang == example.lang:
            example.events = original.events
            left.pop(example.place, None)
    return list(left.values())


def _copy_tags(originals: list[Example], translations: Iterable[list[Example]]) -> None:
    """The translated corpus holds no tags, so its sentences take those of the source's."""
    tags = {tuple(example.words): example.tags for example in originals if example.tags}
    for example in itertools.chain.from_iterable(translations) if tags else ():
        example.tags = tags.get(tuple(example.words), [])


def _described(settings: TrainSettings, method: str) -> dict[str, Any]:
    shared = settings.model_dump(by_alias=True, exclude={"liu2019", "encoder"})
    return shared | settings.of(method).model_dump(exclude={"name", *THRESHOLD_KEYS})


@torch.inference_mode()
def selector_weights(selector: Selector, examples: list[Example], space: SharedSpace) -> list[list[float]]:
    """For every word, in order, the weight of each of its candidates."""
    found: dict[int, list[list[float]]] = {}
    for batch in batches_of(examples, PREDICTION_WORDS):
        options = CandidateBatch.of([examples[position] for position in batch], space, selector.interaction.device)
        rows = iter(selector(options).softmax(dim=-1).tolist())
        found |= {
            position: [next(rows)[: len(entry.words)] for entry in examples[position].candidates] for position in batch
        }
    return [weights for position in range(len(examples)) for weights in found[position]]
