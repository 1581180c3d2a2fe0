"""The templates, in which every value is escaped, and what a page needs to stand alone."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from polyevent.report.type_colours import css_class

TEMPLATES = Path(__file__).with_name("templates")
# What HTML drops, XML refuses or UTF-8 cannot hold.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _inline_files(*names: str) -> Markup:
    return Markup("".join((TEMPLATES / name).read_text(encoding="utf-8") for name in names))


def _csp_source(code: str) -> str:
    """How a Content-Security-Policy names the one script or style sheet that may apply."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'" if code else "'none'"


def _script_json(content: Any) -> Markup:
    """Only `</` and `<!` can change where a script element ends. Escaping every `<` would bloat the excerpts."""
    return Markup(orjson.dumps(content, default=list).decode().replace("</", "<\\/").replace("<!", "<\\u0021"))


environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.globals["files"] = _inline_files
environment.filters.update(
    allowed=_csp_source, script_json=_script_json, css_class=css_class, grouped="{:,}".format, tenths="{:.1f}".format
)


def writable(text: str) -> str:
    """With a visible stand-in for each character that a page cannot hold."""
    return UNWRITABLE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def render(template: str, **values: Any) -> Markup:
    return Markup(writable(environment.get_template(template).render(values)))
