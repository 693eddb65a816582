"""The ZIP container of EPUB and DOCX, opened so that no member unpacks past what it declares."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from lxml import etree

from prooflisten.errors import ManuscriptError, one_line
from prooflisten.manuscript.readers.limit import refuse_past_limit

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # a Word 97 file, or a DOCX under a password
_ENCRYPTED = 0x1


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        # Links within real books often differ from the stored names in letter case.
        self._members = {member.filename.replace("\\", "/").lower(): member for member in file.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def open(self, name: str) -> IO[bytes]:
        member = self._file.NameToInfo.get(name) or self._members.get(name.lower())
        if member is None:
            raise ManuscriptError(f"is damaged or in another format: it holds no {name}; export it again")
        if member.flag_bits & _ENCRYPTED:
            raise ManuscriptError("is locked with a password; save a copy without one")
        # Only these two can be unpacked a bounded piece at a time, and both formats allow no others.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ManuscriptError("is packed in a way that its format does not allow; export it again")
        return self._file.open(member)

    def read(self, name: str) -> bytes:
        with self.open(name) as member:
            return b"".join(iter(lambda: member.read(1 << 20), b""))

    def xml(self, name: str) -> Any:
        return etree.fromstring(self.read(name).lstrip(), etree.XMLParser(resolve_entities=False))


@contextmanager
def open_archive(path: Path, max_mb: float) -> Iterator[Archive]:
    with path.open("rb") as file:
        if file.read(4) == _OLE_SIGNATURE:
            raise ManuscriptError("is an old Word file or is locked with a password; save it as DOCX without one")
        try:
            with zipfile.ZipFile(file) as archive:
                refuse_past_limit(sum(member.file_size for member in archive.infolist()), max_mb)
                yield Archive(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, etree.XMLSyntaxError) as error:
            raise ManuscriptError(f"is damaged or in another format ({one_line(error)}); export it again") from error
