"""A trained feature model that tags raw text, and says why."""

import copy
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import pyarrow as pa
from pydantic import Field

from polyevent.corpora.native import rename_reserved
from polyevent.detectors.card import Card
from polyevent.detectors.maxent.classifier import Classifier, TriggerRows, design_matrix
from polyevent.detectors.maxent.extraction import Extractor, FeatureSet
from polyevent.detectors.tag_arguments import Languages
from polyevent.detectors.tagger import Found, Tagger
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.languages import normalise_language
from polyevent.lexicon.translation.sentences import read_translations
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.params import Params
from polyevent.parsing import Parser

EXPLANATIONS = "explanations"


class MaxentCard(Card):
    parser: str
    features: FeatureSet
    labels: list[str]
    threshold: Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True, slots=True)
class _Explained(Trigger):
    reasons: Sequence[tuple[str, float]] = ()


def triggers_of(table: pa.Table, texts: dict[str, str], runs: Iterable[TriggerRows]) -> Iterator[tuple[str, Trigger]]:
    """Each run as a trigger, with its document's id."""
    for run in runs:
        doc_id, start, end = (
            table[name][row].as_py() for name, row in (("doc_id", run.first), ("start", run.first), ("end", run.last))
        )
        yield doc_id, Trigger(start, end, texts[doc_id][start:end], run.type, run.score)


class MaxentModel(Tagger):
    card: MaxentCard

    def __init__(
        self, card: MaxentCard, classifier: Classifier, extractor: Extractor, load_parser: Callable[[str], Parser]
    ) -> None:
        super().__init__(card)
        self.classifier, self.extractor, self.parser = classifier, extractor, functools.cache(load_parser)
        self._explaining = False
        # A file's translations are looked up by the sentence as it was written.
        self.normalises = all(translator.settings.kind != "file" for translator in extractor.translators.values())

    def find(self, passages: Sequence[Document], lang: str) -> Found:
        numbered = [Document(str(number), passage.text) for number, passage in enumerate(passages)]
        table = self.extractor.extract(list(zip(numbered, self.parser(lang).parse(passages), strict=True)))
        matrix = design_matrix(table, self.card.features.columns, self.classifier.names)
        threshold = self.threshold or self.card.threshold
        runs = list(self.classifier.runs(table, self.classifier.probabilities(matrix), threshold))
        found: Found = [[] for _ in passages]
        for run, (number, t) in zip(runs, triggers_of(table, {d.id: d.text for d in numbered}, runs), strict=True):
            if self._explaining:
                t = _Explained(t.start, t.end, t.text, t.type, t.score, reasons=self.classifier.reasons(matrix, run))
            found[int(number)].append(t)
        return found

    def explain(
        self, texts: Iterable[str | Document], lang: Languages = None, *, threshold: float | None = None
    ) -> Iterator[Document]:
        """As `tag`, with the field `explanations`: for each trigger, its strongest features and their weights."""
        explaining = copy.copy(self)
        explaining._explaining = True
        return map(_with_explanations, explaining.tag(texts, lang, threshold=threshold))

    def add_translations(self, lang: str, path: str | os.PathLike[str]) -> None:
        """Take the translations of the sentences to tag, for a language whose translations come from a file."""
        translators = {
            code: translator
            for code, translator in self.extractor.translators.items()
            if translator.settings.kind == "file"
        }
        if (code := lang if lang in translators else normalise_language(lang) or lang) not in translators:
            raise PolyeventError(
                f"{path}: the model takes no file of translations for {lang!r}. "
                + (f"Name one of {', '.join(translators)}." if translators else "Leave it out.")
            )
        translators[code].added |= read_translations(Path(path))


def add_translation_files(model: Tagger, params: Params) -> None:
    """Give a workspace's own model the files that it was trained with, which it does not hold."""
    if isinstance(model, MaxentModel):
        for lang, source in params.section("translate", TranslateSettings).sentences.items():
            if source.path and lang in model.extractor.translators:
                model.add_translations(lang, Path(source.path).expanduser())


def _with_explanations(document: Document) -> Document:
    explained = [trigger for trigger in document.triggers or () if isinstance(trigger, _Explained)]
    explanations = [
        {
            "start": t.start,
            "end": t.end,
            "text": t.text,
            "type": t.type,
            "features": [{"feature": name, "weight": weight} for name, weight in t.reasons],
        }
        for t in explained
    ]
    plain = tuple(Trigger(t.start, t.end, t.text, t.type, t.score) for t in explained)
    return replace(
        document, triggers=plain, fields=rename_reserved(document.fields, [EXPLANATIONS]) | {EXPLANATIONS: explanations}
    )
