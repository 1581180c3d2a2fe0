"""Reading one language's data into its roles: train, unlabelled, dev and test."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from polyevent.corpora.ingest import splits
from polyevent.corpora.ingest.settings import ROLES, CorpusSettings, Input, Split
from polyevent.corpora.reader import read
from polyevent.corpora.records import ReadLog
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.text.language_choice import LanguageChooser

logger = logging.getLogger(__name__)

IDENTIFIED_AT_ONCE = 1000


@dataclass(frozen=True)
class Part:
    """The documents that one input gives to one role."""

    input: Input
    lang: str
    role: str
    documents: list[Document]
    offered: tuple[str, ...] | None = None  # in a review: the types that the reviewer was offered. Empty if not known

    @property
    def name(self) -> str:
        """The input's name, without the folders of one machine."""
        path = Path(self.input.path)
        inside_workspace = path.name and not path.is_absolute() and path.parts[0] not in ("..", "~")
        return path.as_posix() if inside_workspace else path.expanduser().absolute().name

    @property
    def licence(self) -> str | None:
        public = downloads.public_file(self.input.path)
        return self.input.terms or (downloads.licence(public) if public else None)


def report_skipped(skipped: Counter[str], reason: str, count: int, place: object, remedy: str = "") -> None:
    """Count and say what is left out."""
    if count:
        skipped[reason] += count
        logger.warning("%s: skipped %s: %s.%s", place, reason, f"{count:,}", remedy and f" {remedy}")


def read_roles(
    corpus: CorpusSettings, lang: str, skipped: Counter[str], corpora: Mapping[str, CorpusSettings] = {}
) -> list[Part]:
    """With every language's `corpora`, unlabelled text that several of them list is shared out."""

    def languages_of(entry: Input, role: str) -> list[str]:
        listing = (other for other in corpora if any(_is_same_text(entry, each) for each in corpora[other].unlabelled))
        return (list(listing) if role == "unlabelled" else []) or [lang]

    entries = [(entry, role) for role in ROLES for entry in getattr(corpus, role)]
    parts = [_read(entry, lang, role, skipped, languages_of(entry, role)) for entry, role in entries]
    if corpus.split:
        unsplit = [_read(entry, lang, "all", skipped, [lang]) for entry in corpus.all]
        parts += _split(unsplit, corpus.split, lang, skipped)
    return parts


def _is_same_text(first: Input, second: Input) -> bool:
    return (Path(first.path), first.options) == (Path(second.path), second.options)


def _read(entry: Input, lang: str, role: str, skipped: Counter[str], languages: Sequence[str]) -> Part:
    """`languages` are all those that list the input."""
    default, log = lang if len(languages) == 1 else None, ReadLog(skipped=skipped)
    documents = list(read(downloads.locate(entry.path), entry.format, lang=default, options=entry.options, log=log))
    documents = documents if default else _with_languages(documents, languages)
    # `pt-BR` is Portuguese, but `zh-Hant` is not `zh-Hans`.
    matching = [replace(document, lang=lang) for document in documents if same_language(document.lang or lang, lang)]
    key = f"ingest.corpora.{lang}.{role}"
    if documents and default and not matching:
        raise PolyeventError(
            f"{entry.path}: listed in {key}, but its documents give their language as {documents[0].lang!r}. "
            "List it under that language, or mend their `lang`."
        )
    if not documents:
        logger.warning("%s: holds no documents. Check %s.", entry.path, key)
    report_skipped(skipped, "documents in another language", len(documents) - len(matching), f"{entry.path} ({lang})")
    return Part(entry, lang, role, matching)


def _with_languages(documents: list[Document], languages: Sequence[str]) -> list[Document]:
    """Each document that states no language gets the one that it is identified as."""
    chooser = LanguageChooser(languages, languages[0], reads_any=False)
    unmarked = [document.text for document in documents if not document.lang]
    batches = (unmarked[start : start + IDENTIFIED_AT_ONCE] for start in range(0, len(unmarked), IDENTIFIED_AT_ONCE))
    found = (choice.served or choice.lang for texts in batches for choice in chooser.choose(texts, [None] * len(texts)))
    return [document if document.lang else replace(document, lang=next(found)) for document in documents]


def same_language(first: str, second: str) -> bool:
    subtags = (code.lower().split("-") for code in (first, second))
    return all(a == b for a, b in zip(*subtags, strict=False))


def _split(unsplit: list[Part], split: Split, lang: str, skipped: Counter[str]) -> list[Part]:
    documents = [document for part in unsplit for document in part.documents]
    key = f"ingest.corpora.{lang}.split"
    if split.folds:
        roles = splits.by_folds(documents, split.folds, split.fold)
    elif split.shares:
        roles = splits.by_shares(documents, split.shares)
    else:
        lists = {role: downloads.locate(name) for role, name in split.lists.items()}
        roles = splits.by_lists(documents, lists, split.rest)
        report_skipped(skipped, "documents in no id list", len(documents) - sum(map(len, roles.values())), key)

    parts = []
    for role, chosen in roles.items():
        if not chosen and split.shares.get(role) != 0:
            logger.warning("%s: none of the %s documents falls to %s.", key, f"{len(documents):,}", role)
        members = set(map(id, chosen))
        parts += [
            Part(part.input, lang, role, [document for document in part.documents if id(document) in members])
            for part in unsplit
        ]
    return parts
