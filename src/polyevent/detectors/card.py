"""A model's card: what it is, and what it was made from."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from polyevent.errors import PolyeventError
from polyevent.files import read_json
from polyevent.params import Language

CARD = "card.json"
FORMAT_VERSION = 1


class LanguageCard(BaseModel):
    parser: str
    threshold: Annotated[float, Field(gt=0, le=1)]
    pieces: list[str] = []  # with `whole`, the Divider
    whole: list[str] = []


class Card(BaseModel):
    format: int = FORMAT_VERSION
    method: Literal["liu2019", "encoder"]
    source: Language
    targets: list[Language]
    types: list[str]
    several_types: bool
    graph_layers: Annotated[int, Field(ge=0, le=8)]
    hidden: Annotated[int, Field(ge=1, le=16384)]
    languages: dict[Language, LanguageCard]
    data: list[dict[str, Any]] = []  # the corpora, dictionaries, vectors and encoder behind it, with their terms
    training: dict[str, Any] = {}


def read_card(folder: str | os.PathLike[str]) -> Card:
    path = Path(folder) / CARD
    if not path.is_file():
        raise PolyeventError(f"{folder}: not a model, since it has no {CARD}. Name a folder such as models/accurate.")
    content = read_json(path)
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise PolyeventError(f"{path}: model format {version} is newer than {FORMAT_VERSION}. Upgrade polyevent.")
    try:
        return Card.model_validate(content)
    except ValidationError as failure:
        error = failure.errors()[0]
        key = ".".join(map(str, error["loc"]))
        raise PolyeventError(f"{path}: {key}: {error['msg']}. Restore the file, or train again.") from failure
