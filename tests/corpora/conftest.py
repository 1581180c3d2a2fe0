import json
from pathlib import Path

import pytest

from polyevent import PolyeventError, corpora


@pytest.fixture(scope="session")
def samples():
    """A small file in each format, written from the format's description."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or a list of JSON records, with line ends as they are, and give the path."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def loaded():
    """Read a whole corpus. Further keywords are read options."""

    def load(path, format=None, *, lang=None, log=None, **options):
        return list(corpora.read(path, format, lang=lang, log=log, options=corpora.ReadOptions(**options)))

    return load


@pytest.fixture(scope="session")
def spans(loaded):
    """Each document's triggers as (start, end, text, type), or None if it is not labelled."""

    def load(*arguments, **options):
        found = [document.triggers for document in loaded(*arguments, **options)]
        return [None if each is None else [(t.start, t.end, t.text, t.type) for t in each] for each in found]

    return load


@pytest.fixture(scope="session")
def refusal(loaded):
    """The message with which reading stops."""

    def load(*arguments, **options):
        with pytest.raises(PolyeventError) as caught:
            loaded(*arguments, **options)
        return str(caught.value)

    return load
