"""Read back with an independent Markdown parser."""

from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from polyevent import PolyeventError, workspace
from polyevent.io.files import write_json

TEXTS = ["a|b", "`x` ``y``", "<img src=x>", "[a](http://localhost) *b* _c_ &amp;", "# 被打死"]


def parsed(text):
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    return [*tokens, *(child for token in tokens for child in token.children or ())]


@pytest.fixture(autouse=True)
def gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checks = [{"table": text, "expectation": "e", "column_list": ["a", "b"], "passed": True} for text in TEXTS]
    content = {"checks": checks, "skipped": {"too\nlong": 1200}}
    write_json(content, Path("reports/gates/ingest.json"))
    return content


def test_users_text_stays_text():
    tokens = parsed(workspace.describe("ingest"))
    assert {*TEXTS, "too long", "a, b"} <= {token.content for token in tokens if token.type == "code_inline"}
    assert {token.content for token in tokens if token.type == "text"} == {"Skipped", "Gate", "1,200"}


def test_a_failure_shows_its_message_and_its_own_gate_alone(gate):
    error = PolyeventError("bad rows:\n```\n<b>x</b>")
    tokens = parsed(workspace.describe("ingest", error))
    assert [token.content for token in tokens if token.type == "code_block"] == [f"{error}\n"]
    assert "table_open" not in {token.type for token in tokens}
    gate["checks"][-1]["passed"] = False
    write_json(gate, Path("reports/gates/ingest.json"))
    assert workspace.describe("ingest", error).splitlines()[10].startswith("| `FAILED` | `# 被打死` |")
