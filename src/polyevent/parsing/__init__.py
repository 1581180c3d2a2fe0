"""Sentences, tokens and trees, with offsets into the unchanged text. Stanza is imported only when it is used."""

import re
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.parsing.folders import PUBLISHED, PUBLISHED_VERSION, find_models, saved_name
from polyevent.parsing.parsers import GivenParser, NeighbourParser, Parser

__all__ = ["Parser", "load_parser", "load_saved_parser", "parser_files"]

_KEYWORD = re.compile(rf"(none|given)|{PUBLISHED}(?:@(\d+(?:\.\d+)*))?")


def _keyword(spec: str) -> re.Match[str] | None:
    return _KEYWORD.fullmatch(spec.strip().lower())


def load_parser(spec: str, lang: str, device: str | None = None) -> Parser:
    """`spec` is `stanza` (or `stanza@VERSION`), `given`, `none`, or a folder of Stanza models."""
    keyword = _keyword(spec)
    if keyword and keyword[1]:
        return GivenParser() if keyword[1] == "given" else NeighbourParser(lang)
    if keyword:
        from polyevent.parsing.published import published_models

        models = published_models(lang, keyword[2] or PUBLISHED_VERSION)
    else:
        models = find_models(Path(spec).expanduser(), lang)
    from polyevent.parsing.stanza_parser import StanzaParser

    return StanzaParser(models, lang, device)


def load_saved_parser(spec: str, lang: str, folder: Path, device: str | None = None) -> Parser:
    """Load the parser whose `save(folder)` returned `spec`."""
    if _keyword(spec):
        return load_parser(spec, lang, device)
    if spec != saved_name(lang):
        raise PolyeventError(f"{folder}: the parser for {lang} is {spec!r}, not {saved_name(lang)!r}. Train it again.")
    return load_parser(str(folder / spec), lang, device)


def parser_files(spec: str, lang: str) -> list[Path]:
    """The local files that `spec` loads for `lang`: none for a keyword."""
    return [] if _keyword(spec) else find_models(Path(spec).expanduser(), lang).files
