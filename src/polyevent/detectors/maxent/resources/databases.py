"""Unihan and WordNet: from the mirror, from the system's package, or from the publisher."""

import bz2
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.io.files import wrap_read_errors


@dataclass(frozen=True)
class Database:
    name: str  # also its folder in a mirror
    url: str
    sha256: str
    package: str  # Debian's, of the same release
    installed: Path
    licence: str

    def files(self) -> list[Path]:
        """The copy on this machine that is read in place of a download: the mirror's archive, or else the system's."""
        archive = downloads.mirror_path(f"{self.name}/{PurePosixPath(self.url).name}")
        if archive and archive.is_file():
            return [archive]
        return sorted(filter(Path.is_file, self.installed.parent.glob(self.installed.name)))

    def read(self, member: str) -> str:
        """The text of one of its files."""
        if path := next((path for path in self.files() if path.name.removesuffix(".bz2") == member), None):
            with wrap_read_errors(path):
                return (bz2.decompress(path.read_bytes()) if path.suffix == ".bz2" else path.read_bytes()).decode()
        try:
            path = downloads.fetch_url(self.url, self.sha256, self.name)
        except PolyeventError as error:
            raise type(error)(
                f"{error} It is published at {self.url}. On Debian or Ubuntu, `apt install {self.package}` also serves."
            ) from error
        try:
            return _unpacked(path, member).decode()
        except (zipfile.BadZipFile, tarfile.TarError, KeyError, EOFError, UnicodeDecodeError) as error:
            raise PolyeventError(f"{path}: {member} cannot be read from it ({error}). Get {self.url}.") from error


def _unpacked(archive: Path, member: str) -> bytes:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as files:
            return files.read(member)
    with tarfile.open(archive) as packed:
        for entry in packed:
            if PurePosixPath(entry.name).name == member and (stream := packed.extractfile(entry)):
                return stream.read()
    raise KeyError("no such file")


UNIHAN = Database(
    "unihan",
    "https://www.unicode.org/Public/15.0.0/ucd/Unihan.zip",
    "24b154691fc97cb44267b925d62064297086b3f896b57a8181c7b6d42702a026",
    "unicode-data",
    Path("/usr/share/unicode/Unihan_DictionaryLikeData.txt*"),
    "The Unihan database (Unicode, Inc.): the Unicode licence",
)
WORDNET = Database(
    "wordnet",
    "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
    "658b1ba191f5f98c2e9bae3e25c186013158f30ef779f191d2a44e5d25046dc8",
    "wordnet-base",
    Path("/usr/share/wordnet/[di]*.*"),
    "WordNet 3.0, copyright 2006 by Princeton University: the WordNet licence",
)
