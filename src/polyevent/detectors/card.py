"""A model's card: what it is, and what it was made from."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, field_serializer, model_validator

from polyevent.detectors.decoding import Decoder
from polyevent.detectors.examples import Divider
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json
from polyevent.languages import base_language, normalise_language
from polyevent.methods import find_method
from polyevent.params import LanguageCode
from polyevent.text.language_choice import LanguageChooser
from polyevent.text.recognising import Recogniser

CARD = "card.json"
FORMAT_VERSION = 3


def without_paths(value: Any, key: str = "") -> Any:
    """With only the last part of each URL, and of each path that leads out of the workspace."""
    if isinstance(value, dict):
        return {name: without_paths(part, name) for name, part in value.items()}
    if isinstance(value, list):
        return [without_paths(part, key) for part in value]
    if key != "terms" and isinstance(value, str) and re.match(r"/|~|\.\./|[\w+:]+://", value):
        return Path(value.partition("?")[0]).name
    return value


class LanguageCard(BaseModel):
    parser: str
    threshold: Annotated[float, Field(gt=0, le=1)]
    labelled_sentences: Annotated[int, Field(ge=0)] = 0  # of a target, with triggers: `ample_threshold` goes by it
    pieces: list[str] = []  # with `whole`, the Divider
    whole: list[str] = []


class Card(BaseModel):
    """What every model's card has."""

    format: int = FORMAT_VERSION
    method: str
    source: LanguageCode
    targets: list[LanguageCode]
    types: list[str]
    vocabularies: dict[LanguageCode, list[str]] = {}  # dictionary words, for targets that the identifier does not know
    known_languages: list[LanguageCode] = []  # through its encoder, labels or glossaries; empty if not on record
    data: list[dict[str, Any]] = []  # the corpora, dictionaries, vectors and encoder behind it, with their licences
    training: dict[str, Any] = {}

    @field_serializer("data", "training")
    def _without_paths(self, value: Any) -> Any:
        return without_paths(value)

    def language_chooser(self, recogniser: Recogniser | None = None) -> LanguageChooser:
        """Other labelled languages count only for a model that reads any: the rest learnt their source and targets."""
        reads_any = bool((method := find_method(self.method)) and method.reads_any_language)
        languages = [self.source, *self.targets, *(getattr(self, "languages", ()) if reads_any else ())]
        default = self.targets[0] if len(self.targets) == 1 else self.source
        return LanguageChooser(
            list(dict.fromkeys(languages)),
            default,
            reads_any,
            self.vocabularies,
            getattr(self, "glossaries", ()),
            recogniser,
        )

    def knows(self, lang: str) -> bool:
        """True unless the model is on record as having no way to read the language."""
        return not self.known_languages or base_language(normalise_language(lang) or lang) in self.known_languages


class DecodedCard(Card):
    """A model that gives each word probabilities."""

    several_types: bool
    languages: dict[LanguageCode, LanguageCard]

    @model_validator(mode="after")
    def _each_language(self) -> Self:
        if missing := {self.source, *self.targets} - self.languages.keys():
            raise ValueError(f"languages lacks {min(missing)}")
        return self

    def dividers(self) -> dict[str, Divider]:
        return {lang: Divider(language.pieces, language.whole) for lang, language in self.languages.items()}

    def language(self, lang: str) -> LanguageCard:
        """One that the model was not trained on has the source's threshold, no divider and the plain segmenter."""
        return self.languages.get(lang) or LanguageCard(parser="none", threshold=self.languages[self.source].threshold)

    def decoder(self, lang: str, threshold: float | None = None) -> Decoder:
        return Decoder(self.types, threshold or self.language(lang).threshold, self.several_types)


class NetworkCard(DecodedCard):
    detector: str = "gcn"
    exits: list[int] = []  # the numbers of encoder layers after which a sentence may leave
    glossaries: dict[LanguageCode, Annotated[float, Field(ge=0, le=1)]] = {}  # each one's weight
    int8: bool = False  # whether the encoder may tag in 8-bit integers
    graph_layers: Annotated[int, Field(ge=0, le=8)]
    hidden: Annotated[int, Field(ge=1, le=16384)]
    roles: dict[str, list[str]] = {}  # by type: those that its arguments had in training
    argument_languages: list[LanguageCode] = []  # those besides the source whose labels had arguments
    attributes: dict[str, dict[str, Annotated[int, Field(ge=1)]]] = {}  # each value's count in training; "" is none

    @property
    def role_names(self) -> list[str]:
        return sorted(set().union(*self.roles.values()))


class FastCard(DecodedCard):
    bits: Annotated[int, Field(ge=1, le=30)]  # the table has 2**bits rows
    gate_bits: Annotated[int, Field(ge=0, le=8)] = 0  # with any, the gate has its own table, 2**gate_bits times as long
    subwords: Annotated[int, Field(ge=0)] = 0  # of the teacher's encoder
    width: Annotated[int, Field(ge=1)]
    reach: Annotated[int, Field(ge=0)]
    hidden: int

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        inputs, outputs = (2 * self.reach + 1) * self.width, len(self.types) + 2
        layers = {"hidden": (inputs, self.hidden), "output": (self.hidden, outputs)}
        biases = {f"{name}_bias": shape[1:] for name, shape in layers.items()}
        tables: dict[str, tuple[int, ...]] = {"table": (2**self.bits, self.width), "scales": (self.width,)}
        if self.gate_bits:
            tables["gate"] = (2 ** (self.bits + self.gate_bits), 1)
        if count := self.subwords:
            tables |= {
                "subword_table": (count, self.width),
                "subword_scales": (self.width,),
                "subword_hashes": (count,),
            }
        return tables | layers | biases


C = TypeVar("C", bound=Card)


def read_card(folder: str | os.PathLike[str], kind: type[C]) -> C:
    path = Path(folder) / CARD
    if not path.is_file():
        raise PolyeventError(f"{folder}: not a model, since it has no {CARD}. Name a folder such as models/accurate.")
    content = read_json(path)
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise PolyeventError(f"{path}: model format {version} is newer than {FORMAT_VERSION}. Upgrade polyevent.")
    try:
        return kind.model_validate(content)
    except ValidationError as failure:
        error = failure.errors()[0]
        key = ".".join(map(str, error["loc"]))
        raise PolyeventError(f"{path}: {key}: {error['msg']}. Restore the file, or train again.") from failure
