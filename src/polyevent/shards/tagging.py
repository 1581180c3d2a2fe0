"""Tagging a corpus in shards. This process reads what has changed and writes the output; workers only tag."""

import itertools
import logging
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial

import orjson
from tqdm import tqdm

from polyevent.corpora.lenient import LenientCorpus
from polyevent.corpora.records import ReadOptions
from polyevent.corpora.sources import REJECTS, Source
from polyevent.detectors.card import Card, read_card
from polyevent.detectors.loading import LoadOptions, local_folder
from polyevent.detectors.model_hash import FIELD, content_hash, model_name
from polyevent.detectors.tag_arguments import checked_language, checked_threshold
from polyevent.detectors.tagger import UNTAGGED, warn_unknown, warn_untagged
from polyevent.errors import PolyeventError
from polyevent.io.fingerprints import fingerprint
from polyevent.io.remote import LocationError, is_url
from polyevent.shards.folder import Folder
from polyevent.shards.output import LOCKS, MANIFEST, FileGroup, Manifest, Output, check_output_folder
from polyevent.shards.output_lock import lock_output
from polyevent.shards.splitting import encode_document, split_into_shards
from polyevent.shards.tag_shard import PART, SOURCE, ModelSpec, TagShard, languages_in, part_bytes
from polyevent.shards.versions import installed_versions
from polyevent.shards.workers import Workers

log = logging.getLogger(__name__)

FAST_SHARD_BYTES, SHARD_BYTES = 4_000_000, 500_000  # about a second of the fast model's time, and a minute of another's
REJECTS_AT_ONCE = 10_000

Location = str | os.PathLike[str]


class RejectsError(PolyeventError):
    """How a command or a flow ends when its output is complete except for rejected records."""

    status = 3


@dataclass(frozen=True)
class TaggingSummary:
    """Of the whole output, apart from `files_read` and `shards_tagged`, which are this run's work."""

    output: str
    model: str
    documents: int
    rejected: int
    files: int
    files_read: int
    shards: int
    shards_tagged: int

    def __str__(self) -> str:
        rejects = f" Rejects: {self.rejected:,}. See {self.output}/{REJECTS}." if self.rejected else ""
        return (
            f"{self.output}: {self.documents:,} documents, tagged by {self.model}. This run read {self.files_read:,} "
            f"of {self.files:,} files, and tagged {self.shards_tagged:,} of {self.shards:,} shards.{rejects}"
        )


def tag_corpus(
    model: Location,
    source: Location,
    output: Location,
    lang: str | None = None,
    *,
    format: str | None = None,
    options: ReadOptions | None = None,
    device: str | None = None,
    threads: int | None = None,
    trust_code: bool = False,
    threshold: float | None = None,
    shard_bytes: int | None = None,
    workers: Workers | None = None,
) -> TaggingSummary:
    """Make the folder `output` hold the tagged documents of `source`, doing only what earlier runs have not."""
    workers, options = workers or Workers(), replace(options or ReadOptions(), labels=False)
    if shard_bytes is not None and shard_bytes < 1:
        raise PolyeventError(f"shard_bytes is {shard_bytes}. Give 1 or more, such as {SHARD_BYTES}.")
    threshold = checked_threshold(threshold)
    place, folder = Folder(str(source)), Folder(str(output))
    if f"{place.url}/".startswith(f"{folder.url}/"):
        raise PolyeventError(f"{folder}: holds the input. Name another folder for the output.")
    check_output_folder(folder)
    with local_folder(model) as named:
        files = named.resolve()  # once, since a link such as `current` may move on
        card = read_card(files, Card)
        location: Location = files
        if workers.settings.scheduler:  # Dask gives each core a shard of its own
            location, threads = model if is_url(model) else files, threads or 1
        content, load_options = content_hash(files), LoadOptions(device, threads, trust_code, threshold)
        spec = ModelSpec(str(location), model_name(files, content), content, load_options)
        lang, size = checked_language(card, lang), FAST_SHARD_BYTES if card.method == "fast" else SHARD_BYTES
        with lock_output(folder, LOCKS) as check_lock:
            corpus = LenientCorpus(str(source), format, options, without=folder.url)
            job = _TaggingJob(corpus, Output(folder, check_lock), spec, lang, shard_bytes or size)
            manifest = job.run(place.url, fingerprint([job.tagger, lang, format, asdict(options), job.size]), workers)
    if counts := [f"{reason}: {count:,}" for reason, count in corpus.skipped.items() if count]:
        log.warning("%s: skipped %s.", place, "; ".join(counts))
    warn_untagged(job.untagged)
    warn_unknown(job.languages, card)
    groups = manifest.groups
    documents, rejected = sum(group.documents for group in groups), sum(group.rejected for group in groups)
    shards = sum(len(group.parts) for group in groups if group.files)
    return TaggingSummary(str(folder), spec.name, documents, rejected, len(corpus.files), job.read, shards, job.tagged)


class _TaggingJob:
    def __init__(self, corpus: LenientCorpus, output: Output, model: ModelSpec, lang: str | None, size: int) -> None:
        self._corpus, self._output, self._model, self._lang = corpus, output, model, lang
        self.untagged, self.languages = Counter[str](), Counter[str]()  # records of this run, by language
        self._files = {file.name: file for file in corpus.files}
        self._rejects: list[bytes] = []
        self.tagger = fingerprint(
            [model.name, model.content, model.options.threshold, installed_versions()["polyevent"]]
        )
        self.size, self.read, self.tagged = size, 0, 0

    def run(self, source: str, settings: str, workers: Workers) -> Manifest:
        kept, stale = self._plan(source, settings)
        shards = itertools.chain.from_iterable(map(self._new_shards, stale))
        with closing(workers.results(shards)) as results:
            for shard, content in tqdm(results, desc="tag", unit="shard", leave=False, delay=2, disable=None):
                self._output.add(shard.key, content, "parquet")
                self.tagged += 1
                self.untagged.update(languages_in(content, tagged=False))
                self.languages.update(languages_in(content, tagged=True))
        groups = sorted([*kept, *stale], key=lambda group: list(group.files))
        if self._corpus.unread:
            groups.append(self._unread())
        if not any(group.documents for group in groups):
            groups.append(self._empty_group(source, groups))
        self._output.commit(manifest := Manifest(source=source, settings=settings, groups=groups))
        return manifest

    def _plan(self, source: str, settings: str) -> tuple[list[FileGroup], list[FileGroup]]:
        """The groups that stand, and those to read. Files stay in their groups, so new ones disturb no old shard."""
        last, kept, stale = self._output.last, list[FileGroup](), list[FileGroup]()
        known = {name for group in last.groups for name in group.files}
        if source != last.source and (lost := known - self._files.keys()):
            raise PolyeventError(
                f"the output was made from {last.source}, and would lose the rows of {min(lost)}, which {source} "
                f"lacks. Name a source that holds all the files, or another output. To go on, remove its {MANIFEST}."
            )
        for group in last.groups:
            files = [self._files[name] for name in group.files if name in self._files]
            stamps = {file.name: self._corpus.stamp(file) or "" for file in files}
            unchanged = files and stamps == group.files and (source, settings) == (last.source, last.settings)
            if unchanged and all(map(self._output.has, group.parts + group.rejects)):
                kept.append(group)
            else:
                stale += self._group_files(files)
        return kept, [*stale, *self._group_files(file for file in self._corpus.files if file.name not in known)]

    def _group_files(self, files: Iterable[Source]) -> Iterator[FileGroup]:
        stamps: dict[str, str | None] = {}
        held = 0
        for file in files:
            if stamps and held + file.size > self.size:
                yield FileGroup(files=stamps)
                stamps, held = {}, 0
            stamps[file.name] = self._corpus.stamp(file)
            held += file.size
        if stamps:
            yield FileGroup(files=stamps)

    def _new_shards(self, group: FileGroup) -> Iterator[TagShard]:
        """Read the group's files, noting all their shards in it, and give those that the output lacks."""
        file_names: deque[str] = deque()

        def lines() -> Iterator[bytes]:
            for name in group.files:
                for line in self._lines(self._files[name], group):
                    file_names.append(name)
                    yield line

        for number, run in enumerate(split_into_shards(lines(), self.size), 1):
            sources = [
                (name, len(list(repeats))) for name, repeats in itertools.groupby(file_names.popleft() for _ in run)
            ]
            content = b"\n".join(run)
            group.parts.append(key := fingerprint([self.tagger, sources], content))
            group.documents += len(run)
            if not self._output.has(key):
                yield TagShard(
                    f"tag {sources[0][0]} {number}", key, self._model, installed_versions(), sources, content
                )
        self._store_rejects(group)

    def _lines(self, file: Source, group: FileGroup) -> Iterator[bytes]:
        reject = partial(self._reject, group, file.name)
        self.read += 1
        try:
            for place, document in self._corpus.read(file, self._lang, reject):
                try:
                    document.fields.pop(FIELD, None)  # from an earlier tagging
                    document.fields.pop(SOURCE, None)
                    document.fields.pop(UNTAGGED, None)
                    yield encode_document(document)
                except PolyeventError as error:
                    reject(place, error)
        except LocationError:
            raise
        except PolyeventError as error:
            group.complete, group.files[file.name] = False, None  # may succeed on retry
            place = str(error).partition(": ")[0]
            reject(place if place.startswith(file.name) else file.name, error, "the rest of the file")

    def _unread(self) -> FileGroup:
        group = FileGroup(files={}, complete=False)
        error = PolyeventError("not of the format that is read. Convert it, or leave it out with a glob.")
        for name in self._corpus.unread:
            self._reject(group, name, name, error, "the file")
        self._store_rejects(group)
        return group

    def _reject(self, group: FileGroup, file: str, place: str, error: PolyeventError, extent: str = "record") -> None:
        reason = str(error).removeprefix(f"{place}: ").encode(errors="backslashreplace").decode()
        row = {"file": file, "place": place, "reason": reason, "lost": extent}
        self._rejects.append(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        group.rejected += 1
        if len(self._rejects) == REJECTS_AT_ONCE:
            self._store_rejects(group)

    def _store_rejects(self, group: FileGroup) -> None:
        if content := b"".join(self._rejects):
            group.rejects.append(key := fingerprint("rejects", content))
            self._output.add(key, content, "jsonl")
            self._rejects.clear()

    def _empty_group(self, source: str, groups: list[FileGroup]) -> FileGroup:
        """An empty table for an empty corpus. When every record is rejected, the fault is more likely the options'."""
        if rejects := [key for group in groups for key in group.rejects]:
            first = orjson.loads(self._output.read(rejects[0]).partition(b"\n")[0])
            raise PolyeventError(
                f"{source}: no record could be tagged. The first is {first['place']}: {first['reason']}"
            )
        if not self._output.has(key := fingerprint("empty")):
            self._output.add(key, part_bytes(PART.empty_table()), "parquet")
        return FileGroup(files={}, parts=[key])
