"""The ZIP container of an Office file, opened within limits."""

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

LARGEST_PART = 200_000_000
LARGEST_UNPACKED = 2_000_000_000
MOST_PARTS = 50_000

SAVE_AGAIN = "Open it in Word, save a new copy, and add that."
_SPLIT = "Split it into smaller documents."
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


class Link(NamedTuple):
    kind: str
    part: str | None
    """None for a target outside the file, which is never followed."""


class Package:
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
        if len(self._entries) > MOST_PARTS:
            raise BadInput(f"has over {MOST_PARTS:,} parts", _SPLIT)
        if sum(entry.file_size for entry in self._entries.values()) > LARGEST_UNPACKED:
            raise BadInput(f"unpacks to over {LARGEST_UNPACKED // 10**9} GB", _SPLIT)
        if any(entry.flag_bits & 1 for entry in self._entries.values()):
            raise BadInput("is an archive locked with a password", "Unpack it, and add the documents inside.")
        return self.linked_part("", "officeDocument")

    def links(self, part: str) -> dict[str, Link]:
        """What a part refers to, by relationship id."""
        source = PackURI(f"/{part}")
        listing = source.rels_uri.membername
        if listing not in self._entries:
            return {}
        return {it.get("Id", ""): _link(it, source) for it in children(self.xml(listing), "Relationship")}

    def linked_part(self, part: str, kind: str) -> str | None:
        return next((link.part for link in self.links(part).values() if link.kind == kind), None)

    def linked_xml(self, part: str, kind: str) -> Element | None:
        linked = self.linked_part(part, kind)
        return self.xml(linked) if linked in self._entries else None

    def read(self, part: str) -> bytes:
        entry = self._entries.get(part)
        if entry is None:
            raise BadInput(f"is damaged: {part} is missing", SAVE_AGAIN)
        if entry.file_size > LARGEST_PART:
            raise BadInput(f"has a part that unpacks to over {LARGEST_PART // 10**6} MB", _SPLIT)
        # Only these two methods, asked for a given length, stop there if an entry understates its size.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("is compressed in a way that Word does not use", SAVE_AGAIN)
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)
        except (*_ZIP_ERRORS, OSError):
            raise BadInput(f"is damaged: {part} cannot be unpacked", "Download or copy it again.") from None

    def xml(self, part: str) -> Element:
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


def _link(relationship: Element, source: PackURI) -> Link:
    kind = relationship.get("Type", "").rpartition("/")[2]
    if relationship.get("TargetMode") == RELATIONSHIP_TARGET_MODE.EXTERNAL:
        return Link(kind, None)
    target = unquote(relationship.get("Target", "")).replace("\\", "/")
    return Link(kind, PackURI.from_rel_ref(source.baseURI, target).lstrip("/").lower())
