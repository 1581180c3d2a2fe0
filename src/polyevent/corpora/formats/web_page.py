"""A saved web page: its headline and article are one document. Nothing is fetched."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator

from polyevent.corpora.records import Reading, Record
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

MAX_BYTES = 20_000_000
OUR_POLICY = b"base-uri 'none'; form-action 'none'\">\n<meta name=\"viewport\""  # in the pages that polyevent writes
_ASSETS = re.compile(r"(.+?)[_.-](?:files|archivos|arquivos|bestanden|Dateien|dosyalar|fichiers|file|filer|pliki)/")


def without_assets(files: list[Source], skipped: Counter[str]) -> list[Source]:
    """A browser saves a page's scripts, frames and images in a folder beside it, named in the browser's language."""
    pages = {str(file.path.with_suffix("")) for file in files if file.has_suffix(".html", ".htm")}
    kept = [file for file in files if not ((match := _ASSETS.match(str(file.path))) and match[1] in pages)]
    skipped["assets of saved web pages"] += len(files) - len(kept)
    return kept


def read(source: Source, reading: Reading) -> Iterator[Record]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura

    with source.binary() as stream:
        page = stream.read(MAX_BYTES + 1)  # as bytes, since a page declares its encoding
    if OUR_POLICY in page[:2000]:
        raise PolyeventError(f"{source.name}: polyevent wrote this page, and cannot read it back. Give its input.")
    if len(page) > MAX_BYTES:
        raise PolyeventError(f"{source.name}: a web page may have {MAX_BYTES:,} bytes. Save it as HTML only.")
    tree = trafilatura.load_html(page)
    lines: list[str] = []
    if tree is not None:
        headline = " ".join(tree.xpath("string((//h1)[1])").split())
        lines = (trafilatura.extract(tree, include_comments=False) or "").splitlines()
        lines = [headline, *lines] if headline and headline not in lines else lines
    if not lines:
        reading.skipped["web pages with no text"] += 1
        return
    yield Record(source.name, reading.file_id(source), "\n\n".join(lines))
