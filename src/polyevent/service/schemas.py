"""The forms of requests and answers, from which FastAPI makes the OpenAPI description."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

_RECORD = {
    "type": "object",
    "description": "Other keys pass through to the answer.",
    "required": ["text"],
    "properties": {
        "text": {"type": "string"},
        "lang": {"type": "string", "description": "Identified from the text, if it is left out."},
        "id": {"type": ["string", "integer"], "description": "A hash of the text, if it is left out."},
    },
}
_EXAMPLE: Any = {"documents": [{"text": "El ministro dimitió tras el atentado.", "lang": "es"}]}


class TagRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, json_schema_extra={"examples": [_EXAMPLE]})

    documents: list[Annotated[Any, WithJsonSchema(_RECORD)]]
    lang: str | None = Field(None, description="For the documents that state none.")
    threshold: float | None = Field(None, gt=0, le=1, description="In place of the model's.")


class ScoredSpan(BaseModel):
    start: int = Field(description="In code points of the unchanged text.")
    end: int = Field(description="Excluded.")
    text: str
    score: float


class FoundArgument(ScoredSpan):
    role: str


class FoundTrigger(ScoredSpan):
    type: str
    realis: str | None = None
    arguments: list[FoundArgument] | None = None
    attributes: dict[str, str] | None = None


class TaggedDocument(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    lang: str | None
    text: str
    triggers: list[FoundTrigger] | None = Field(None, description="Left out if the document was not tagged.")
    polyevent_model: str
    polyevent_untagged: str | None = Field(None, description="Why the document was not tagged.")
    polyevent_warning: str | None = Field(None, description="What was odd about the record.")


class TagAnswer(BaseModel):
    documents: list[TaggedDocument]


class Health(BaseModel):
    status: str
    model: str


class Refusal(BaseModel):
    detail: str
