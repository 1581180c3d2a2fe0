"""The page on which to paste text and see its events. It is a plain form, and runs no script."""

import asyncio
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from polyevent.corpora.feed import UNTAGGED
from polyevent.detectors.tag_arguments import checked_language
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.report.marking import tagged_html
from polyevent.report.rendering import render
from polyevent.service.bodies import read_documents
from polyevent.service.tagging import Tagging

POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
HEADERS = {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}


def routes(tagging: Tagging) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def page(text: str = "", lang: str = "", tagged: Document | None = None, problem: str = "") -> HTMLResponse:
        html = render(
            "service.html",
            model=tagging.model.current,
            text=text,
            lang=lang,
            tagged=tagged,
            marked=tagged and Markup(tagged_html([tagged], tagging.model.current.types)),
            problem=tagged.fields.get(UNTAGGED, "") if tagged else problem,
        )
        return HTMLResponse(html, 422 if problem else 200, HEADERS)

    @router.get("/")
    async def empty_form() -> HTMLResponse:
        return page()

    @router.post("/")
    async def filled_form(request: Request) -> HTMLResponse:
        form = dict(parse_qsl(request.state.body.decode(errors="replace")))
        text, lang = form.get("text", "").replace("\r\n", "\n"), form.get("lang", "").strip()
        try:
            documents = read_documents([{"text": text}], checked_language(tagging.model.current.card, lang or None))
            (tagged,) = await tagging.tag(request, documents)
        except PolyeventError as error:
            return page(text, lang, problem=str(error))
        return await asyncio.to_thread(page, text, lang, tagged)

    return router
