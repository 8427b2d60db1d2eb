"""The parts and relationships in an Office file's ZIP container, read within size limits.

A part is one file in the ZIP, and a relationship is a link from one part to another. python-docx is used only
to resolve part names. Its own package reader unpacks every part with no limit, and fails if a part is missing
or its name differs in upper and lower case.
"""

import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

from docx.opc.constants import RELATIONSHIP_TARGET_MODE
from docx.opc.packuri import PackURI
from lxml import etree

from domain.errors import BadInput
from engines.formats.docx.elements import Element, children

MAX_PART_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_PARTS = 50_000

SAVE_AGAIN = "Open it in Word, save a new copy, and add that."
_SPLIT = "Split it into smaller documents."
_ENCRYPTED_FLAG = 1
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


class Relationship(NamedTuple):
    kind: str
    part: str | None
    """The target's part name, or None for a target outside the file, which is never followed."""


class Package:
    """An open Office file. Parts are named in lower case, without a leading slash."""

    def __init__(self, path: Path) -> None:
        try:
            self._zip = zipfile.ZipFile(path)
        except _ZIP_ERRORS:
            raise BadInput(
                "is a truncated or damaged DOCX or ZIP file", "Download or copy it again."
            ) from None
        # Part names are not case-sensitive, and some writers use backslashes.
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def main_part(self) -> str | None:
        """Return the name of the main document's part. Raise `BadInput` for a locked or oversized file."""
        if len(self._entries) > MAX_PARTS:
            raise BadInput(f"has over {MAX_PARTS:,} parts", _SPLIT)
        if sum(entry.file_size for entry in self._entries.values()) > MAX_UNPACKED_BYTES:
            raise BadInput(f"unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB", _SPLIT)
        if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in self._entries.values()):
            raise BadInput("is an archive locked with a password", "Unpack it, and add the documents inside.")
        return self.related_part("", "officeDocument")

    def relationships(self, part: str) -> dict[str, Relationship]:
        """Return a part's relationships by id. The part "" is the package itself."""
        source = PackURI(f"/{part}")
        rels_part = source.rels_uri.membername
        if rels_part not in self._entries:
            return {}
        elements = children(self.read_xml(rels_part), "Relationship")
        return {it.get("Id", ""): _parse_relationship(it, source) for it in elements}

    def related_part(self, part: str, kind: str) -> str | None:
        """Return the name of the first part that `part` links to by a relationship of this kind.

        An example of a kind is "styles".
        """
        return next((it.part for it in self.relationships(part).values() if it.kind == kind), None)

    def related_xml(self, part: str, kind: str) -> Element | None:
        related = self.related_part(part, kind)
        return self.read_xml(related) if related in self._entries else None

    def optional_xml(self, part: str | None) -> Element | None:
        """Return a part that the body can be read without, or None if it is missing or damaged."""
        try:
            return self.read_xml(part) if part else None
        except BadInput:
            return None

    def read(self, part: str) -> bytes:
        """Return a part's bytes. Raise `BadInput` if it is missing, damaged or too large."""
        entry = self._entries.get(part)
        if entry is None:
            raise BadInput(f"is damaged: {part} is missing", SAVE_AGAIN)
        if entry.file_size > MAX_PART_BYTES:
            raise BadInput(f"has a part that unpacks to over {MAX_PART_BYTES // 10**6} MB", _SPLIT)
        # An entry can understate its size, and zipfile can cap the output of only these two methods.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("is compressed in a way that Word does not use", SAVE_AGAIN)
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)
        except (*_ZIP_ERRORS, OSError):
            raise BadInput(f"is damaged: {part} cannot be unpacked", "Download or copy it again.") from None

    def read_xml(self, part: str) -> Element:
        # Without `huge_tree`, the parser also refuses elements nested over 256 deep.
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(self.read(part), parser)
        except etree.XMLSyntaxError:
            raise BadInput(f"is damaged: {part} is malformed or nested too deeply", SAVE_AGAIN) from None
        if root.getroottree().docinfo.doctype:
            raise BadInput("declares XML entities or a document type, which Word never does", SAVE_AGAIN)
        return root


def _parse_relationship(element: Element, source: PackURI) -> Relationship:
    kind = element.get("Type", "").rpartition("/")[2]
    if element.get("TargetMode") == RELATIONSHIP_TARGET_MODE.EXTERNAL:
        return Relationship(kind, None)
    target = unquote(element.get("Target", "")).replace("\\", "/")
    return Relationship(kind, PackURI.from_rel_ref(source.baseURI, target).lstrip("/").lower())
