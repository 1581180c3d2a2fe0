"""A batch on disk: Label Studio's tasks and labelling config, or a brat folder."""

import json
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from polyevent.corpora.formats import brat
from polyevent.corpora.formats.json.labelstudio_results import span_results
from polyevent.corpora.ingest.reviewed import BRAT_NOTE, CONFIG_SUFFIX, OFFERED, PURPOSE, SAMPLE, SEPARATOR
from polyevent.corpora.writer import output_format
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output
from polyevent.io.remote import is_url, redact_url
from polyevent.review.choosing import Batch

SAMPLE_SUFFIX = ".sample.json"
MODEL_VERSION = "polyevent"  # in every round: a project shows the predictions of one version only
BRAT_SIGNATURE = b"# A batch of polyevent review\n"  # in annotation.conf


def output_paths(location: str | PathLike[str], format: str, has_sample: bool) -> dict[str, Path]:
    """Where the `passages`, the `sample` and Label Studio's `config` go, once it is sure that they can."""
    path = Path(location)
    if format not in ("labelstudio", "brat"):
        raise PolyeventError(f"unknown format {format!r}. Choose labelstudio or brat.")
    if is_url(location) or path.name in ("-", "", ".."):
        raise PolyeventError(f"{redact_url(location)}: a batch is several files. Give a local name, such as a.json.")
    if format == "labelstudio" and (path.suffix != ".json" or path.is_dir()):
        raise PolyeventError(f"{path}: Label Studio's tasks need a .json file. Name one, or use --to brat.")
    sample = path.with_name(f"{path.name}.sample") if format == "brat" else path.with_suffix(SAMPLE_SUFFIX)
    paths = {"passages": path, "sample": sample} if has_sample else {"passages": path}
    if format == "labelstudio":
        return paths | {"config": path.with_suffix(CONFIG_SUFFIX)}
    for folder in paths.values():
        output_format(folder, format)
    return paths


def batches_in(folder: Path) -> list[Path]:
    """The batches and samples that were written there."""
    stems = [config.name.removesuffix(CONFIG_SUFFIX) for config in folder.glob(f"*{CONFIG_SUFFIX}")]
    tasks = [folder / f"{stem}{suffix}" for stem in stems for suffix in (".json", SAMPLE_SUFFIX)]
    folders = [conf.parent for conf in folder.glob("*/annotation.conf") if BRAT_SIGNATURE in conf.read_bytes()]
    return sorted([*filter(Path.is_file, tasks), *folders])


def write(batch: Batch, path: str | PathLike[str], format: str = "labelstudio") -> list[Path]:
    """Write the batch to `path`, and its sample and config beside it. Returns what was written."""
    paths = output_paths(path, format, bool(batch.sample))
    parts = {paths[name]: part for name, part in (("passages", batch.passages), ("sample", batch.sample)) if part}
    with ExitStack() as stack:  # nothing appears until all is written
        for target, passages in parts.items():
            scratch = stack.enter_context(atomic_output(target))
            note = {PURPOSE: SAMPLE if passages is batch.sample else "training", OFFERED: SEPARATOR.join(batch.types)}
            if format == "brat":
                _write_brat(passages, batch.types, note, scratch)
            else:
                tasks = [_task(passage, note | {"chosen_by": batch.model}) for passage in passages]
                scratch.write_bytes(f"{json.dumps(tasks, ensure_ascii=False, indent=1)}\n".encode())
        if config := paths.get("config"):
            stack.enter_context(atomic_output(config)).write_bytes(_labelling_config(batch.types))
    return [*parts, *filter(None, [config])]


def _task(passage: Document, note: dict[str, str]) -> dict[str, Any]:
    results = span_results(passage.id, passage.triggers or (), "label", "text")
    return {
        "data": {"text": passage.text, "id": passage.id, "lang": passage.lang, **passage.fields, **note},
        "predictions": [] if passage.triggers is None else [{"model_version": MODEL_VERSION, "result": results}],
    }


def _labelling_config(types: list[str]) -> bytes:
    view = ElementTree.Element("View")
    labels = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for name in types:
        ElementTree.SubElement(labels, "Label", value=name)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return f"{ElementTree.tostring(view, 'unicode')}\n".encode()


def _write_brat(passages: list[Document], types: list[str], note: dict[str, str], folder: Path) -> None:
    """brat has no place for a language, so a batch in several has a folder for each."""
    languages = sorted({passage.lang or "und" for passage in passages})
    for lang in languages:
        out = folder / brat.file_stem(lang) if len(languages) > 1 else folder
        out.mkdir(parents=True)
        part = [replace(p, triggers=p.triggers or ()) for p in passages if (p.lang or "und") == lang]
        brat.write(part, out, Counter(), suggested_types=types)
        conf = (out / "annotation.conf").read_bytes()
        line = f"{BRAT_NOTE}{json.dumps(note | {'lang': lang})}\n".encode()
        (out / "annotation.conf").write_bytes(BRAT_SIGNATURE + line + conf)
    if len(languages) > 1:
        (folder / "annotation.conf").write_bytes(BRAT_SIGNATURE + conf)
