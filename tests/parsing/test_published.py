"""The published models, from a local server that is laid out as Stanza's is."""

import hashlib
import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from stanza.resources import common

from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.parsing import load_parser, load_saved_parser, parser_files
from polyevent.parsing.folders import PUBLISHED_VERSION, indexed_paths

TEXT = [Document("a", "José murió ayer.")]


@pytest.fixture
def site(models, tmp_path, monkeypatch):
    root, cache, asked = tmp_path / "site", tmp_path / "cache", []
    shutil.copytree(models / "es", root / "es")
    package = {path.name: "model" for path in (root / "es").iterdir()}
    (root / "es/pretrain").mkdir()
    torch.save({}, root / "es/pretrain/vectors.pt")  # listed and fetched, though these small models never open it

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=root)

        def log_message(self, *_):
            asked.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    entry = {p.parent.name: {p.stem: {"md5": hashlib.md5(p.read_bytes()).hexdigest()}} for p in root.glob("es/*/*.pt")}
    entry["pos"]["model"]["dependencies"] = [{"model": "pretrain", "package": "vectors"}]
    entry["packages"] = {"default_fast": package | {"ner": "unused"}}
    index = {"url": url + "/{lang}/{filename}", "es": entry, "spa": {"alias": "es"}}
    (root / f"resources_{PUBLISHED_VERSION}.json").write_text(json.dumps(index))
    monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", url)
    monkeypatch.setattr(common, "DEFAULT_MODEL_DIR", str(cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield SimpleNamespace(root=root, cache=cache, asked=asked)
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("lang", ["es", "spa", "es-mx"])
def test_models_download_once_and_are_saved_by_name(site, spanish, tmp_path, lang):
    parser = load_parser("Stanza", lang)
    assert parser.parse(TEXT) == spanish.parse(TEXT)
    assert len(site.asked) == 7
    spec = parser.save(tmp_path / "model")
    assert (spec, (tmp_path / "model").exists()) == (f"stanza@{PUBLISHED_VERSION}", False)
    assert load_saved_parser(spec, lang, tmp_path / "model").parse(TEXT) == spanish.parse(TEXT)
    assert len(site.asked) == 7


def test_a_folder_that_stanza_downloaded_is_read_through_its_index(site, spanish, tmp_path):
    (site.root / f"resources_{PUBLISHED_VERSION}.json").rename(site.root / "resources.json")
    (site.root / "es/pos/another.pt").touch()
    assert site.root / "es/pretrain/vectors.pt" in parser_files(str(site.root), "es")
    spec = load_parser(str(site.root), "es").save(tmp_path / "model")
    assert load_saved_parser(spec, "es", tmp_path / "model").parse(TEXT) == spanish.parse(TEXT)
    assert site.asked == []


@pytest.mark.parametrize(
    ("lang", "package"),
    [("pt-br", "pt"), ("zh-tw", "zh-hant"), ("zh-hant-hk", "zh-hant"), ("zh-cn", "zh-hans"), ("zh-hans-tw", "zh-hans")],
)
def test_a_regional_code_finds_its_package(tmp_path, lang, package):
    names = dict.fromkeys(("tokenize", "pos", "depparse"), "model")
    entry = {"packages": {"default": names}} | {processor: {"model": {}} for processor in names}
    index = dict.fromkeys(("pt", "zh-hans", "zh-hant"), entry) | {"zh": {"alias": "zh-hans"}}
    (tmp_path / "resources.json").write_text(json.dumps(index))
    assert indexed_paths(tmp_path, lang)["default"]["pos_model_path"] == tmp_path / package / "pos/model.pt"


def test_simplified_models_in_a_folder_serve_a_region_that_has_none(models, tmp_path):
    text, spec = [Document("a", "軍隊攻擊城市和機場。")], load_parser(str(models), "zh-tw").save(tmp_path)
    assert load_saved_parser(spec, "zh-tw", tmp_path).parse(text) == load_parser(str(models), "zh").parse(text)


def test_the_device_reaches_stanza(models, monkeypatch):
    monkeypatch.setattr("stanza.Pipeline", pipeline := mock.MagicMock())
    load_saved_parser("parser-es", "es", shutil.copytree(models, models.parent / "saved/parser-es").parent, "meta")
    assert pipeline.call_args.kwargs["device"] == "meta"


def test_an_index_cannot_point_outside_its_folder(site):
    index = (site.root / f"resources_{PUBLISHED_VERSION}.json").read_text()
    (site.root / "resources.json").write_text(index.replace('"package": "vectors"', '"package": "../../x"'))
    with pytest.raises(PolyeventError, match=r"resources\.json: .*not a plain name"):
        parser_files(str(site.root), "es")


@pytest.mark.parametrize(
    ("spec", "lang", "message"),
    [
        ("stanza", "es", "did not download.*md5"),
        ("stanza@0.1", "es", "did not download.*404"),
        ("stanza", "tr", "publishes no parser for tr.*train-parser"),
    ],
)
def test_a_failed_download_leaves_nothing(site, spec, lang, message):
    (site.root / "es/tokenize/model.pt").write_bytes(b"cut short")
    with pytest.raises(PolyeventError, match=message):
        load_parser(spec, lang)
    assert list(site.cache.iterdir()) == []
