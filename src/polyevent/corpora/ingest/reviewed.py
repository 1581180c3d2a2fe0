"""The corrected passages of every round, from the folder that `ingest.reviewed` names."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyevent.corpora.ingest.roles import Part, report_skipped, same_language
from polyevent.corpora.ingest.settings import Input, with_params_hints
from polyevent.corpora.ingest.splits import text_key
from polyevent.corpora.reader import read
from polyevent.corpora.records import ReadLog
from polyevent.corpora.sources import PAPERWORK, is_clutter
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.languages import base_language, normalise_language
from polyevent.text.language_choice import language_code

logger = logging.getLogger(__name__)

ROLE = "reviewed"
# What `polyevent review` notes in a task's data, or for brat in one line of annotation.conf.
PURPOSE, SAMPLE = "purpose", "random sample"
OFFERED, SEPARATOR = "offered_types", " | "
BRAT_NOTE = "# polyevent: "
CONFIG_SUFFIX = ".labelling.xml"


def read_reviewed(entries: Sequence[Input], languages: Sequence[str], skipped: Counter[str]) -> list[Part]:
    """Each reviewed text once, as its last export has it. Those of a random sample have the role `dev`."""
    latest: dict[str, tuple[int, Document]] = {}
    exports = [
        entry.model_copy(update={"path": str(path)})
        for entry in entries
        for path in _exports(Path(entry.path).expanduser())
    ]
    sampled, reviews = set[str](), 0
    for number, export in enumerate(exports):
        try:
            documents = list(_reviewed_documents(export, languages, skipped))
        except PolyeventError as error:
            raise type(error)(with_params_hints(str(error))) from error
        for document in documents:
            latest[key := text_key(document.text)], reviews = (number, document), reviews + 1
            if document.fields.get(PURPOSE) == SAMPLE:
                sampled.add(key)
    groups: dict[tuple[int, str, str, str], list[Document]] = defaultdict(list)
    for key, (number, document) in sorted(latest.items()):
        role, offered = "dev" if key in sampled else ROLE, str(document.fields.get(OFFERED) or "")
        groups[number, document.lang or "", role, offered].append(document)
    skipped.update(+Counter({"reviews that a later one replaces": reviews - len(latest)}))
    if entries:
        logger.info(
            "%s: %s reviewed passages to learn from, and %s of a random sample to measure on.",
            ", ".join(entry.path for entry in entries),
            f"{len(latest) - len(sampled):,}",
            f"{len(sampled):,}",
        )
    return [
        Part(exports[number], lang, role, documents, tuple(filter(None, offered.split(SEPARATOR))))
        for (number, lang, role, offered), documents in sorted(groups.items())
    ]


def with_reviewed(parts: list[Part], reviewed: list[Part], skipped: Counter[str]) -> list[Part]:
    """One language's parts. A review replaces a training document with its text, but never a gold one."""

    def texts(among: list[Part], *roles: str) -> set[str]:
        return {text_key(d.text) for p in among if p.role in roles for d in p.documents if d.triggers is not None}

    def without(part: Part, keys: set[str], reason: str) -> Part:
        kept = [document for document in part.documents if text_key(document.text) not in keys]
        report_skipped(skipped, reason, len(part.documents) - len(kept), part.input.path)
        return replace(part, documents=kept)

    if not reviewed:
        return parts
    gold, corrected = texts(parts, "dev", "test"), texts(reviewed, ROLE)
    return [
        *(without(p, corrected, "documents that a review replaces") if p.role == "train" else p for p in parts),
        *(without(part, gold, "reviews of a dev or test text") for part in reviewed),
    ]


def _exports(path: Path) -> Iterator[Path]:
    """Files and brat folders, by name, with numbers in order of value: round9 comes before round10."""
    if path.is_file() or any(path.glob("*.ann")):
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir(), key=lambda each: (_natural_order(each), each)):
            is_config = child.name.endswith((CONFIG_SUFFIX, ".conf"))
            if not (is_config or is_clutter(child.name) or PAPERWORK.fullmatch(child.name)):
                yield from _exports(child)


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.stem.casefold())


def _reviewed_documents(export: Input, languages: Sequence[str], skipped: Counter[str]) -> Iterator[Document]:
    path, note = Path(export.path), _brat_note(Path(export.path))
    named = (normalise_language(name) for name in reversed(path.parts) if len(name) <= max(map(len, languages)))
    default = note.pop("lang", None) or next((lang for lang in named if lang in languages), None)
    options, unknown = replace(export.options, new_ids=True), 0  # a batch may have been imported twice
    for document in read(path, export.format, lang=default, options=options, log=ReadLog(skipped=skipped)):
        if document.triggers is None:
            continue
        if not document.lang:
            raise PolyeventError(
                f"{path}: does not give the language of {document.text[:40]!r}. "
                f"Move it to a folder that is named for its language, such as {path.parent / languages[-1]}."
            )
        if code := language_code(document.lang):
            lang = next((known for known in languages if same_language(code, known)), base_language(code))
            lang = code if code in languages else lang
            yield replace(document, lang=lang, fields=note | document.fields)
        else:
            unknown += 1
    report_skipped(skipped, "reviews in no known language", unknown, path, "Give each its `lang`.")


def _brat_note(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):  # any other folder has none
        for line in (folder / "annotation.conf").read_text(encoding="utf-8").splitlines():
            if line.startswith(BRAT_NOTE):
                return dict(json.loads(line.removeprefix(BRAT_NOTE)))
    return {}
