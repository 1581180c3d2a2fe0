"""A model's card: what it is, and what it was made from."""

import os
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from polyevent.errors import PolyeventError
from polyevent.files import read_json
from polyevent.params import Language

CARD = "card.json"
FORMAT_VERSION = 2


class LanguageCard(BaseModel):
    parser: str
    threshold: Annotated[float, Field(gt=0, le=1)]
    pieces: list[str] = []  # with `whole`, the Divider
    whole: list[str] = []


class Card(BaseModel):
    """What every model's card has."""

    format: int = FORMAT_VERSION
    method: str
    source: Language
    targets: list[Language]
    types: list[str]
    data: list[dict[str, Any]] = []  # the corpora, dictionaries, vectors and encoder behind it, with their terms
    training: dict[str, Any] = {}


class NetworkCard(Card):
    several_types: bool
    detector: str = "gcn"
    graph_layers: Annotated[int, Field(ge=0, le=8)]
    hidden: Annotated[int, Field(ge=1, le=16384)]
    languages: dict[Language, LanguageCard]

    @model_validator(mode="after")
    def _each_language(self) -> Self:
        if missing := {self.source, *self.targets} - self.languages.keys():
            raise ValueError(f"languages lacks {min(missing)}")
        return self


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
