"""Cross-validation on any labelled corpus, however its own splits are given."""

import copy
from collections import Counter
from dataclasses import replace
from pathlib import Path

from polyevent.corpora.formats.tabular.parquet import write_documents
from polyevent.corpora.ingest.roles import read_roles
from polyevent.corpora.ingest.settings import ROLES, IngestSettings
from polyevent.document import Document
from polyevent.experiments.variants import Content
from polyevent.io.fingerprints import fingerprint
from polyevent.params import Params, validated


class Folds:
    """Pools each scored language's labelled documents into a file in `folder`, for `ingest` to split."""

    def __init__(self, count: int, folder: Path) -> None:
        self.count, self._folder = count, folder
        self._pooled: dict[str, Content] = {}

    def of(self, content: Content) -> list[Content]:
        """The params of each fold."""
        params = validated(Params, content)
        pooled = {lang: self._pool(params, lang) for lang in params.scored_languages}
        folds = [copy.deepcopy(content) for _ in range(self.count)]
        for number, fold in enumerate(folds, 1):
            split = {"split": {"folds": self.count, "fold": number}}
            ingest = fold.setdefault("ingest", {})
            ingest["corpora"] = (ingest.get("corpora") or {}) | {lang: entry | split for lang, entry in pooled.items()}
        return folds

    def _pool(self, params: Params, lang: str) -> Content:
        corpus = params.section("ingest", IngestSettings).corpus_for(lang, lang == params.source)
        name = f"{lang}-{fingerprint(corpus.model_dump(mode='json'))}"
        if name not in self._pooled:
            entry = corpus.model_dump(mode="json", exclude={*ROLES, "all", "split"}, exclude_defaults=True)
            documents: dict[str, list[Document]] = {"all": [], "unlabelled": []}
            for number, part in enumerate(read_roles(corpus, lang, Counter()), 1):
                for document in part.documents:
                    role = "unlabelled" if part.role == "unlabelled" or document.triggers is None else "all"
                    documents[role].append(replace(document, id=f"{number}:{document.id}"))  # unique across files
            for role, selected in documents.items():
                if selected or role == "all":
                    path = self._folder / f"{name}.{role}.parquet"
                    write_documents(selected, path)
                    entry[role] = path.as_posix()
            self._pooled[name] = entry
        return self._pooled[name]
