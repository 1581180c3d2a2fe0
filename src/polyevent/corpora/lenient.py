"""Reading a large corpus a file at a time, where an unreadable record costs only itself."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from polyevent.corpora import formats
from polyevent.corpora.formats import web_page
from polyevent.corpora.listing import list_sources
from polyevent.corpora.reader import document_of, records_of
from polyevent.corpora.recognition import STANDOFF
from polyevent.corpora.records import Reading, ReadOptions
from polyevent.corpora.scratch_database import SpillingDict
from polyevent.corpora.set_aside import FIELD
from polyevent.corpora.sources import PAPERWORK, Reject, Source, not_utf8, open_members
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.overwriting import refuse_overwrite
from polyevent.io.remote import is_url, redact_url

ARCHIVE = "archives"


class LenientCorpus:
    """Each file is named by its path within the location, and read by itself, so that ids are checked within it."""

    def __init__(self, location: str, format: str | None, options: ReadOptions, without: str) -> None:
        """`without` is the URL of a folder to pass over, should it lie within the location."""
        self._format, self._options = format and formats.canonical_name(format), replace(options, labels=False)
        self.skipped: Counter[str] = Counter()
        self.unread: list[str] = []  # the files that are neither read nor left out by the choice of a format
        files, single = list_sources(location)
        inside = (f"{without}/", f"{without.removeprefix('file://')}/")
        files = [file for file in files if not file.name.startswith(inside)]
        refuse_overwrite(without, *(file.name for file in files if not is_url(file.name)))  # a link may lead into it
        if not all(file.rereadable for file in files if single):
            raise PolyeventError(f"{location}: is a pipe or a device, which a job cannot come back to. Name a file.")
        self.files = [
            replace(file, name=str(file.path)) for file in (files if single else self._chosen(files, location))
        ]
        kinds = {self._format or _kind(file) for file in self.files if not file.is_archive}
        if apart := kinds & {*STANDOFF, "bkee"}:
            raise PolyeventError(
                f"{redact_url(location)}: {apart.pop()} keeps a document in several files. "
                "Name the texts with --from text, pack it as an archive, or convert it first."
            )
        self._all_files = Reading(self._options, self.files, [], self.skipped)

    def _chosen(self, files: list[Source], location: str) -> list[Source]:
        files = web_page.without_assets(files, self.skipped)
        by_kind: dict[str | None, list[Source]] = {}
        for file in files:
            if not PAPERWORK.fullmatch(file.file_name) and not file.has_suffix(".conf"):
                named = self._format and file.has_suffix(*formats.FORMATS[self._format].suffixes)
                by_kind.setdefault(self._format if named else _kind(file), []).append(file)
        if self._format:
            chosen = next(filter(None, map(by_kind.get, (self._format, ARCHIVE, None))), [])
        else:
            chosen = [file for file in files if _kind(file) and not PAPERWORK.fullmatch(file.file_name)]
        if not chosen:
            wanted = f"{self._format} file" if self._format else "file of a known format"
            raise PolyeventError(f"{redact_url(location)}: holds no {wanted}. Check the location, and --from.")
        unread = {file.path for kind in (ARCHIVE, None) for file in by_kind.get(kind, ())}
        self.unread = sorted(map(str, unread.difference(file.path for file in chosen)))
        self.skipped["files of other kinds"] += len(files) - len(chosen) - len(self.unread)
        return chosen

    def stamp(self, file: Source) -> str | None:
        """Changes whenever the file's documents may. A text file's id depends on the other files' names."""
        return file.stamp and f"{file.stamp} {self._all_files.file_id(file) == file.stem:d}"

    def read(self, file: Source, lang: str | None, reject: Reject) -> Iterator[tuple[str, Document]]:
        """Each document with its place. An error means that the rest of the file cannot be read."""
        with open_members(file) as (members, single), SpillingDict() as ids:
            members = [replace(member, reject=reject) for member in members]
            for record in records_of(file.name, members, single, self._format, self._options, self.skipped):
                if record.place == file.name and record.id == file.stem:
                    record.id = self._all_files.file_id(file)
                try:
                    for value in (record.text, record.id, record.lang, *record.fields, *record.fields.values()):
                        if type(value) is str and not value.isascii() and (error := not_utf8(record.place, value)):
                            raise error
                    document = document_of(record, lang, ids)
                except PolyeventError as error:
                    reject(record.place, error)
                else:
                    document.fields.pop(FIELD, None)
                    yield record.place, document


def _kind(file: Source) -> str | None:
    return ARCHIVE if file.is_archive else formats.by_suffix(file.file_name, formats.READABLE)
