"""A Word file as a ZIP archive of parts: finding those that hold text, and writing the archive back."""

import posixpath
import zlib
from collections.abc import Iterator, Mapping
from copy import copy
from io import BytesIO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from topicbtg.data.errors import InputError
from topicbtg.data.files.limits import LARGEST_FILE
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.xml_tree import Tree, parse
from topicbtg.data.records import record

LARGEST_UNPACKED = LARGEST_FILE
"""Bytes in all the parts of a Word file, pictures included."""
LARGEST_XML = 2**27
"""Bytes in the parts that are parsed. A parsed part takes some thirty times its size in memory."""

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
"""The start of a compound file, which is what Word 97 wrote, and what a password puts round a .docx."""
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


@record
class _Part(InputFile):
    """One part of the archive as a file of its own, so that a message names both."""

    part_name: str = ""
    unpacked: bytes = b""

    @property
    def name(self) -> str:
        return f"{super().name}, part {self.part_name}"

    def chunks(self) -> Iterator[bytes]:
        return iter([self.unpacked] if self.unpacked else [])


class Package:
    def __init__(self, file: InputFile) -> None:
        self._file, self._content = file, file.content()
        self._parsed_bytes = 0
        if self._content.startswith(_OLD_OR_ENCRYPTED):
            raise file.error(
                None, "it has a password, or is in the old .doc format. Save it as .docx without a password."
            )
        try:
            self._archive = ZipFile(BytesIO(self._content))
        except _DAMAGE:
            raise self._damaged("it is not a ZIP archive, as every Word file is") from None
        entries = self._archive.infolist()
        if sum(entry.file_size for entry in entries) > LARGEST_UNPACKED:
            raise file.error(None, f"it unpacks to over {LARGEST_UNPACKED:,} bytes. Split the document.")
        # The names of parts ignore letter case.
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}

    def main_part(self) -> str:
        """Returns the name of the part that holds the document's body."""
        name = next((name for kind, name in self.related("") if kind == "officeDocument"), None)
        if name is None:
            raise self._damaged("it holds no Word document")
        return name

    def related(self, name: str) -> list[tuple[str, str]]:
        """Lists the parts that a part refers to, each once and after its kind, such as `header`."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        if listing not in self._entries:
            return []
        kinds = {}
        for relation in self.tree(listing).root.elements("relationship"):
            target = posixpath.normpath(posixpath.join("/", folder, unquote(relation.get("target"))))
            if relation.get("targetmode") != "External" and target[1:].lower() in self._entries:
                kinds[target[1:].lower()] = relation.get("type").rpartition("/")[2]
        return [(kind, target) for target, kind in kinds.items()]

    def tree(self, name: str) -> Tree:
        entry = self._entries[name]
        self._parsed_bytes += entry.file_size
        if self._parsed_bytes > LARGEST_XML:
            raise self._file.error(
                None, f"its text unpacks to over {LARGEST_XML:,} bytes. Split the document."
            )
        return parse(_Part(self._file.path, part_name=entry.filename, unpacked=self._unpacked(entry)))

    def with_parts(self, changed: Mapping[str, str]) -> bytes:
        """Returns the archive with new text in some parts. The others keep their bytes, order and dates."""
        if not changed:
            return self._content
        output = BytesIO()
        with ZipFile(output, "w") as archive:
            for name, entry in self._entries.items():
                archive.writestr(
                    copy(entry), changed[name].encode() if name in changed else self._unpacked(entry)
                )
        return output.getvalue()

    def _unpacked(self, entry: ZipInfo) -> bytes:
        # Word allows only these two methods, and with them a part cannot unpack to more than it declares.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self._damaged(f"its part {entry.filename} is compressed in a way that Word does not allow")
        try:
            with self._archive.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except _DAMAGE:
            raise self._damaged(f"its part {entry.filename} is damaged") from None

    def _damaged(self, cause: str) -> InputError:
        return self._file.error(None, f"{cause}. Open it in Word or LibreOffice, and save it as .docx.")
