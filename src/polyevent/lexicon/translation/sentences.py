"""Translating sentences into one language, from whichever source the settings name."""

import functools
import logging
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from polyevent import corpora
from polyevent.corpora.records import fold_name
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.fingerprints import fingerprint, fingerprint_files
from polyevent.io.tables import write_table
from polyevent.lexicon.dictionaries.lookup import Lookup, lookup_table
from polyevent.lexicon.translation.apertium import Apertium
from polyevent.lexicon.translation.cache import cached_map
from polyevent.lexicon.translation.settings import SentenceSource
from polyevent.text.normalising import cleaned, normalised
from polyevent.text.surrogates import encodable

if TYPE_CHECKING:
    from polyevent.lexicon.translation.model import TranslationModel

log = logging.getLogger(__name__)

TABLE = "translations.parquet"
COLUMNS = "Give it the columns `text` and `translation`."


class UntranslatedError(PolyeventError):
    """A file of translations lacks these sentences."""

    def __init__(self, lang: str, path: str | None, sentences: list[str]) -> None:
        self.lang, self.sentences = lang, sentences
        super().__init__(
            f"{path}: has no {lang} translation of {len(sentences):,} sentence(s), such as {sentences[0]!r:.200}. "
            "Give a row for each sentence or its whole document: in that file to train and score, or "
            f"with `tag --translations {lang}=FILE` to tag. "
            f"Or train with translate.sentences.{lang}.missing: dictionary."
        )


def _key(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", encodable(text)).split())


def _rows(path: Path) -> Iterator[Document]:
    try:
        yield from corpora.read(path)
    except PolyeventError as error:
        problem, hint, _ = str(error).partition("Name the right one with --text-column")  # no option applies here
        if hint:
            raise PolyeventError(problem + COLUMNS) from error
        raise


def read_translations(path: Path, source: str | None = None) -> dict[str, list[str]]:
    """A table or JSON Lines with `text` and `translation`. A text that is listed twice keeps its first.

    With the texts' language, each is also listed as training sees it: normalised.
    """
    found: dict[str, list[str]] = {}
    for row in _rows(path):
        cells = [value for name, value in row.fields.items() if fold_name(name) == "translation"]
        if not all(isinstance(cell, str | None) for cell in cells):
            raise PolyeventError(f"{path}: the translation of {row.text!r:.60} is {cells[0]!r:.60}. Give it as text.")
        if cells and cells[0] and cells[0].strip():
            for text in (row.text, normalised(cleaned(row.text), source).text if source else row.text):
                found.setdefault(_key(text), [encodable(cells[0]).strip()])
    if not found:
        raise PolyeventError(f"{path}: holds no translations. {COLUMNS}")
    return found


class Translator:
    """`folder` holds what the source needs, so that a copy of it translates alike anywhere."""

    def __init__(self, settings: SentenceSource, source: str, lang: str, folder: Path, device: str | None = None):
        self.settings, self.source, self.lang, self.folder, self.device = settings, source, lang, folder, device
        self.added: dict[str, list[str]] = {}  # further rows, for a source that is a file

    def gather(self) -> None:
        """Copy the model or the file into the folder."""
        self.folder.mkdir(parents=True)
        if self.settings.path:
            translations = read_translations(Path(self.settings.path).expanduser(), self.source)
            write_table(lookup_table(translations), self.folder / TABLE)
        elif self.settings.name:
            from polyevent.encoders.pretrained import copy_model

            copy_model(self.settings.name, "translation", self.folder)

    def translate(self, sentences: Sequence[str], documents: Sequence[str]) -> list[str | None]:
        """`documents` has each sentence's whole text. None is only for a file with `missing: dictionary`."""
        if self.settings.kind == "file":
            return self._look_up(sentences, documents)
        texts = [" ".join(encodable(sentence).split()) for sentence in sentences]
        return cached_map(texts, self._translate, lambda: self._fingerprint)

    @functools.cached_property
    def _table(self) -> Callable[[str], list[str]]:
        """A model saved after 0.3.0 has none, and translates only what is `added`."""
        return Lookup(self.folder / TABLE) if self.folder.is_dir() else lambda key: []

    def _look_up(self, sentences: Sequence[str], documents: Sequence[str]) -> list[str | None]:
        @functools.cache
        def row(text: str) -> str | None:
            return next(iter(self.added.get(key := _key(text)) or self._table(key)), None)

        found = [row(sentence) or row(document) for sentence, document in zip(sentences, documents, strict=True)]
        if missing := list(dict.fromkeys(text for text, match in zip(sentences, found, strict=True) if match is None)):
            if self.settings.missing == "error":
                raise UntranslatedError(self.lang, self.settings.path, missing)
            log.warning("%s: %d sentence(s) have no translation, and use the dictionary.", self.lang, len(missing))
        return found

    @functools.cached_property
    def _engine(self) -> "Apertium | TranslationModel":
        if self.settings.kind == "apertium":
            return Apertium(self.source, self.lang)
        from polyevent.lexicon.translation.model import TranslationModel

        return TranslationModel(self.folder, self.source, self.lang, self.settings.prefix, self.device)

    @functools.cached_property
    def _fingerprint(self) -> str:
        version = Apertium(self.source, self.lang).version if self.settings.kind == "apertium" else None
        files = fingerprint_files(sorted(self.folder.glob("*")))
        return fingerprint([self.source, self.lang, self.settings.prefix, version, files])

    def _translate(self, texts: list[str]) -> Iterator[dict[str, str]]:
        with tqdm(total=len(texts), desc=f"translate {self.lang}", unit="sentence", leave=False, delay=5) as progress:
            for batch in self._engine.translate(texts):
                progress.update(len(batch))
                yield batch
