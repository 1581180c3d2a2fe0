"""Label Studio's ML-backend protocol, by which reviewers get live suggestions."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple, Self
from xml.etree import ElementTree

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from polyevent.corpora.formats.json.labelstudio_results import span_results
from polyevent.corpora.ingest.reviewed import PURPOSE, SAMPLE
from polyevent.corpora.records import find_name, shown
from polyevent.corpora.schemas import Spellings
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.service.bodies import parse_body, read_documents
from polyevent.service.tagging import Tagging

log = logging.getLogger(__name__)

UNNAMED = "$undefined$"  # the key of a task's text, if it was uploaded as a plain file before the config was set
REMEDY = "Use the config that `polyevent review` writes."


class SetupRequest(BaseModel):
    label_config: str = Field(alias="schema")


class Task(BaseModel):
    data: dict[str, Any]


class PredictRequest(BaseModel):
    tasks: list[Task]
    label_config: str


class Control(NamedTuple):
    """The `Labels` tag that holds the events."""

    name: str
    text_name: str
    text_key: str  # in a task's data
    labels: dict[str, str]  # by the model's type

    @classmethod
    def find(cls, config: str, types: list[str]) -> Self:
        """Of several, the one with most of these types."""
        try:
            view = ElementTree.fromstring(config)
        except ElementTree.ParseError as error:
            raise PolyeventError(f"The labelling config is not XML ({error}). {REMEDY}") from error
        texts = {tag.get("name"): tag.get("value", "") for tag in view.iter("Text") if tag.get("valueType") != "url"}
        controls = [
            cls(tag.get("name", ""), to_name, texts[to_name].removeprefix("$"), _labels(tag, Spellings(types)))
            for tag in view.iter("Labels")
            if (to_name := tag.get("toName", "")) in texts
        ]
        if not any(control.labels for control in controls):
            raise PolyeventError(
                f"The labelling config has no Labels tag for a Text with any of the types {shown(types)}. {REMEDY}"
            )
        return max(controls, key=lambda control: len(control.labels))

    def record(self, task: Task) -> dict[str, Any]:
        """A task of a random sample gets no text, since suggestions would bias the measure."""
        text = "" if task.data.get(PURPOSE) == SAMPLE else task.data.get(self.text_key, task.data.get(UNNAMED))
        if not isinstance(text, str):
            raise PolyeventError(f"A task's {self.text_key!r} is {shown(text)}. Give each task its text there.")
        return {"text": text, "lang": task.data.get(find_name(task.data, ["lang", "language"]) or "")}

    def results(self, document: Document) -> list[dict[str, Any]]:
        triggers = [replace(t, type=self.labels[t.type]) for t in document.triggers or () if t.type in self.labels]
        return span_results(document.id, triggers, self.name, self.text_name)


def _labels(control: ElementTree.Element, spellings: Spellings) -> dict[str, str]:
    """A label stands for the type that it spells, and for its `predicted_values`. Its alias, if any, is stored."""
    return {
        kind: label.get("alias") or label.get("value", "")
        for label in control.iter("Label")
        for name in (label.get("value", ""), label.get("alias", ""), *label.get("predicted_values", "").split(","))
        if name and (kind := spellings.find(name))
    }


def routes(tagging: Tagging) -> APIRouter:
    router = APIRouter(tags=["Label Studio"])

    @router.post("/setup")
    async def setup(request: Request) -> dict[str, str]:
        """Check a project's labelling config."""
        model = tagging.model.current
        control = Control.find(parse_body(request.state.body, SetupRequest).label_config, model.types)
        if missing := [kind for kind in model.types if kind not in control.labels]:
            log.info("A Label Studio project has no label for %s, so they are not suggested.", ", ".join(missing))
        return {"model_version": model.name}

    @router.post("/predict")
    async def predict(request: Request) -> dict[str, list[dict[str, Any]]]:
        """Suggest the triggers of some tasks."""
        body, model = parse_body(request.state.body, PredictRequest), tagging.model.current
        control = Control.find(body.label_config, model.types)
        tagged = await tagging.tag(request, read_documents(list(map(control.record, body.tasks)), name="tasks"))
        return {"results": [{"model_version": model.name, "result": control.results(each)} for each in tagged]}

    @router.post("/webhook")
    async def webhook() -> dict[str, str]:
        """Label Studio reports each annotation here. The service trains nothing: export them, and run `dvc repro`."""
        return {"status": "ignored"}

    return router
