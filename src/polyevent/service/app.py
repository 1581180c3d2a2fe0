"""The web application and its routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from polyevent.detectors.tag_arguments import checked_language
from polyevent.errors import PolyeventError
from polyevent.service import label_studio, limits, page
from polyevent.service.bodies import documents_json, parse_body, read_documents
from polyevent.service.following import FollowedModel
from polyevent.service.guard import Guard
from polyevent.service.schemas import Health, Refusal, TagAnswer, TagRequest
from polyevent.service.tagging import Tagging

# FastAPI would otherwise export OpenTelemetry data, if the environment asked for that.
NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False)
REFUSALS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    413: f"Over {limits.MAX_BODY:,} bytes or {limits.MAX_DOCUMENTS:,} documents.",
    422: "The JSON does not have this form.",
    503: "The service is overloaded.",
}
# The route reads its own body, so that its documents are read exactly as a file's are.
TAG_ROUTE: dict[str, Any] = {
    "response_model": TagAnswer,
    "responses": {status: {"model": Refusal, "description": text} for status, text in REFUSALS.items()},
    "openapi_extra": {
        "requestBody": {"required": True, "content": {"application/json": {"schema": TagRequest.model_json_schema()}}}
    },
}


def create_app(model: FollowedModel, token: str | None = None) -> FastAPI:
    tagging = Tagging(model)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        following = asyncio.create_task(model.follow())
        yield
        following.cancel()

    app = FastAPIOffline(
        title="Polyevent",
        version="1",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or Swagger UI sends the description's address to swagger.io
        telemetry=NO_TELEMETRY,
        lifespan=lifespan,
    )
    app.add_middleware(Guard, token, tagging.metrics)

    @app.exception_handler(PolyeventError)
    async def refuse(_: Request, error: PolyeventError) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    @app.post("/tag", **TAG_ROUTE)
    async def tag(request: Request) -> Response:
        """Find the events in some documents. Each comes back as `polyevent tag` would write it, and in order."""
        body = parse_body(request.state.body, TagRequest)
        lang = body.lang and checked_language(model.current.card, body.lang)
        tagged = await tagging.tag(request, read_documents(body.documents, lang), body.threshold)
        return Response(documents_json(tagged), media_type="application/json")

    @app.get("/health")
    async def health() -> Health:
        """Answers once the model is ready."""
        return Health(status="UP", model=model.current.name)

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Counts and timings, for Prometheus."""
        return Response(generate_latest(tagging.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app.include_router(label_studio.routes(tagging))
    app.include_router(page.routes(tagging))
    return app
