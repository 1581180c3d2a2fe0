"""From parsed documents to a table of every word's features. Training and tagging both go through here."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import BaseModel

from polyevent.detectors.card import without_paths
from polyevent.detectors.examples import Parsed
from polyevent.detectors.maxent.entities import EntityTagger
from polyevent.detectors.maxent.features import (
    TABLES,
    LexicalFeatures,
    ParsedWord,
    TranslationFeatures,
    base_features,
    tables_of,
)
from polyevent.detectors.maxent.settings import MaxentSettings, Resource
from polyevent.document import Token
from polyevent.io.tables import declare
from polyevent.lexicon.paths import table_path
from polyevent.lexicon.translation.sentences import Translator
from polyevent.lexicon.translation.settings import SentenceSource
from polyevent.params import LanguageCode
from polyevent.text.spelling import word_key
from polyevent.text.surrogates import encodable

ENTITIES, SENTENCES = "entities", "sentences"  # folders of models
PLACE = [("doc_id", pa.string()), ("sentence", pa.int32()), ("start", pa.int64()), ("end", pa.int64())]


class FeatureSet(BaseModel):
    """Which features are made, and from what."""

    base: bool
    entities: str | None
    resources: list[Resource]
    languages: dict[LanguageCode, SentenceSource | None]  # each with its source of sentence translations

    @property
    def columns(self) -> list[str]:
        return ["base"] * self.base + ["lex"] * bool(self.resources) + [f"trans {lang}" for lang in self.languages]

    @property
    def schema_of_table(self) -> pa.Schema:
        groups = [(name, pa.list_(pa.string())) for name in self.columns]
        return declare("features", [*PLACE, ("word", pa.string()), *groups])

    def chosen(self, settings: MaxentSettings) -> "FeatureSet":
        """The part of it that a model learns."""
        languages = settings.languages_among(list(self.languages))
        return FeatureSet(
            base="base" in settings.groups,
            entities=self.entities if "base" in settings.groups else None,
            resources=self.resources if "lex" in settings.groups else [],
            languages={lang: self.languages[lang] for lang in languages},
        )

    def note(self) -> str | None:
        """Shown beside results."""
        sources = self.languages.items()
        notes = {
            "No sentence translation (the most likely dictionary word) for": [lang for lang, s in sources if not s],
            "The most likely dictionary word where the file lacks a sentence, for": [
                lang for lang, source in sources if source and source.missing == "dictionary"
            ],
        }
        return ". ".join(f"{text} {', '.join(languages)}" for text, languages in notes.items() if languages) or None

    def to_json(self) -> dict[str, Any]:
        """With the sources as `params.yaml` spells them, and without the folders of one machine."""
        return without_paths(self.model_dump(by_alias=True, exclude_unset=True))

    def tables(self) -> list[Path]:
        """What it reads in the folder of lexicons."""
        names = [*(TABLES[resource] for resource in self.resources), *map(tables_of, self.languages)]
        return [table_path(Path(), name) for name in dict.fromkeys(name for tables in names for name in tables)]

    def models(self) -> list[Path]:
        """The Hugging Face models that it reads. A file of translations spells out the text, and stays behind."""
        languages = [lang for lang, source in self.languages.items() if source and source.kind == "model"]
        return [Path(ENTITIES)] * bool(self.entities) + [Path(SENTENCES, lang) for lang in languages]


class Extractor:
    def __init__(self, features: FeatureSet, source: str, lexicon: Path, models: Path, device: str | None = None):
        self.features, self.source = features, source
        self._entities = EntityTagger(models / ENTITIES, device) if features.entities else None
        self._lexical = LexicalFeatures(lexicon, features.resources)
        self._translated = {lang: TranslationFeatures(lexicon, lang) for lang in features.languages}
        self.translators = {
            lang: Translator(translations, source, lang, models / SENTENCES / lang, device)
            for lang, translations in features.languages.items()
            if translations
        }

    def extract(self, parsed: Sequence[Parsed]) -> pa.Table:
        """A row for each token, in order, with a column for BASE, one for LEX and one for each language."""
        sentence_ids = [(d.id, number) for d, sentences in parsed for number in range(len(sentences))]
        texts = [text for d, sentences in parsed for text in [encodable(d.text)] * len(sentences)]
        trees = [tree for _, sentences in parsed for tree in sentences]
        written = [text[tree[0].start : tree[-1].end] for text, tree in zip(texts, trees, strict=True)]
        translations = {lang: translator.translate(written, texts) for lang, translator in self.translators.items()}
        forms = [[text[token.start : token.end] for token in tree] for text, tree in zip(texts, trees, strict=True)]
        types = self._entities.types(forms) if self._entities else [itertools.repeat(None)] * len(forms)
        sentences = [list(map(self._word, *columns)) for columns in zip(forms, trees, types, strict=True)]

        schema = self.features.schema_of_table
        columns: dict[str, list] = {name: [] for name in schema.names}
        for row, ((doc_id, number), tree, words) in enumerate(zip(sentence_ids, trees, sentences, strict=True)):
            columns["doc_id"] += [encodable(doc_id)] * len(tree)
            columns["sentence"] += [number] * len(tree)
            columns["start"] += (token.start for token in tree)
            columns["end"] += (token.end for token in tree)
            columns["word"] += forms[row]
            if self.features.base:
                columns["base"] += base_features(words)
            if self.features.resources:
                columns["lex"] += self._lexical(words)
            for lang, features in self._translated.items():
                columns[f"trans {lang}"] += features(words, translations[lang][row] if lang in translations else None)
        return pa.table(columns, schema=schema)

    def _word(self, form: str, token: Token, entity: str | None) -> ParsedWord:
        key, lemma = word_key(form, self.source), word_key(encodable(token.lemma or form), self.source)
        return ParsedWord(form, key, lemma, token.upos, token.head, token.deprel, entity)
