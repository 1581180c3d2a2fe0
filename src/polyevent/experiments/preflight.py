"""Refusing an experiment that the workspace cannot support, before anything is trained."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.detectors.neural.settings import TrainSettings
from polyevent.errors import PolyeventError
from polyevent.experiments.variants import Content
from polyevent.io.fingerprints import fingerprint
from polyevent.lexicon.translation.apertium import Apertium
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.methods import METHODS, find_method
from polyevent.params import Params, lowered
from polyevent.stages.harness.start_model import inherited

log = logging.getLogger(__name__)


@contextmanager
def without_warnings() -> Iterator[None]:
    """For reading corpora: `ingest` gives the same warnings when it runs."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)


def check_method(workspace: Params, changes: Iterable[Content]) -> None:
    for name in (lowered(change["method"]) for change in changes if "method" in change):
        if (method := find_method(name)) and method.stages != METHODS[workspace.method].stages:
            raise PolyeventError(
                f"it needs the method {name}, and this workspace has the stages of {workspace.method}. "
                f"Run it in another, such as `polyevent init DIR --recipe {method.recipe}` makes."
            )


class _CorpusCounts(NamedTuple):
    labelled: dict[str, int]  # training documents, by language
    gold: dict[str, set[str]]  # languages, by split


class Preflight:
    """Reads each distinct corpus once."""

    def __init__(self) -> None:
        self._seen: dict[str, _CorpusCounts] = {}
        self._unscored: set[str] = set()

    def check(self, params: Params, split: str) -> None:
        settings = params.section("ingest", IngestSettings)
        counts, wanted = self._count(params, settings), settings.target_labels
        for lang in params.targets:
            if (found := counts.labelled[lang]) < (1 if wanted == "all" else wanted):
                remedy = "lower ingest.target_labels" if found else "leave it out with --set targets"
                raise PolyeventError(
                    f"it learns from {wanted} labelled {lang} documents, and the workspace has {found or 'none'}. "
                    f"Name more in ingest.corpora.{lang}.train, or {remedy}."
                )
        if params.targets and not wanted and not params.section("train", TrainSettings).translated_weight:
            raise PolyeventError("train.lambda is 0 and no target labels are used. Give --set train.lambda=0.7.")
        for lang, source in params.section("translate", TranslateSettings).sentences.items():
            if source.kind == "apertium":
                Apertium(params.source, lang)  # which refuses a pair that is not installed
        languages = params.scored_languages
        missing = [lang for lang in languages if lang not in counts.gold[split]]
        if missing == languages:
            raise PolyeventError(
                f"there is no {split} data for {' or '.join(missing)} to score on. "
                f"Name some in ingest.corpora.{missing[0]}.{split}, or choose another --split or --folds."
            )
        for lang in set(missing) - self._unscored:
            log.warning("%s has no %s data, so it is not scored.", lang, split)
            self._unscored.add(lang)

    def _count(self, params: Params, settings: IngestSettings) -> _CorpusCounts:
        key = fingerprint([params.languages, settings.model_dump(exclude={"target_labels"}, warnings=False)])
        if key not in self._seen:
            with without_warnings():
                with_labels = settings.model_copy(update={"target_labels": "all"})
                corpus = assemble(params.source, params.targets, with_labels, inherited(params))
            self._seen[key] = _CorpusCounts(
                {lang: sum(document.lang == lang for document in corpus.train) for lang in params.languages},
                {split: {document.lang or "" for document in documents} for split, documents in corpus.gold.items()},
            )
        return self._seen[key]
