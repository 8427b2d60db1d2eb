# mypy: allow-untyped-calls
"""Parsing of the XML packets that make up an XFA form. No entity is expanded, and nothing is fetched."""

from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from engines.pdf.document import DamagedPage
from engines.pdf.objects import PdfObject, StreamTooLarge, decode_stream, items_of, text_of

_MAX_XML_BYTES = 20_000_000
_MAX_PACKETS = 100
_MAX_DEPTH = 100
_NEEDED = ("template", "datasets", "form")


class UnreadableForm(Exception):
    """An error raised when a form cannot be read. Its message is the cause, such as "it is damaged"."""


class Packets(NamedTuple):
    template: Element | None
    """The form's design: its fields, their captions and the text between them."""
    data: Element | None
    """The values that were filled in."""
    state: Element | None
    """What the form's scripts had changed when it was saved, such as which sections are shown."""


def name_of(element: Element) -> str:
    """Return an element's tag without its namespace, which differs with the version of XFA."""
    return str(element.tag).rpartition("}")[2]


def read_packets(xfa: PdfObject) -> Packets:
    """Parse a form that is stored as one stream, or as an array of names and streams."""
    items = items_of(xfa)
    if len(items) > 2 * _MAX_PACKETS:
        raise UnreadableForm(f"it has more than {_MAX_PACKETS} parts")
    named = zip(map(text_of, items[::2]), items[1::2], strict=False) if xfa.pdf_is_array() else [("", xfa)]
    parts, bytes_left = [], _MAX_XML_BYTES
    for name, stream in named:
        parts.append((name, _decode(stream, bytes_left)))
        bytes_left -= len(parts[-1][1])
    try:
        roots = [_parse(b"".join(source for _, source in parts))]
    except UnreadableForm:
        # Some producers make each packet a document of its own, with an XML declaration.
        roots = [_parse(source) for name, source in parts if name in _NEEDED or len(parts) == 1]
    found = {name_of(packet): packet for root in roots for packet in (*root, root)}
    datasets = found.get("datasets")
    if datasets is None and "template" not in found:
        raise UnreadableForm("it is damaged")
    data = None if datasets is None else datasets.find("{*}data")
    return Packets(found.get("template"), data, found.get("form"))


def _decode(stream: PdfObject, max_bytes: int) -> bytes:
    try:
        return b"".join(decode_stream(stream, max_bytes))
    except StreamTooLarge:
        raise UnreadableForm(f"it is larger than {_MAX_XML_BYTES:,} bytes") from None
    except DamagedPage:
        raise UnreadableForm("it is damaged") from None


def _parse(source: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(source.lstrip().rstrip(b"\0") if b"\0" not in source[:4] else source, parser)
    except (etree.XMLSyntaxError, ValueError):
        raise UnreadableForm("its XML is damaged or nested too deeply") from None
    if root.getroottree().docinfo.doctype:
        raise UnreadableForm("it declares XML entities, which are never expanded")
    if root.xpath(f"boolean({'/*' * (_MAX_DEPTH + 1)})"):
        raise UnreadableForm(f"its XML is nested more than {_MAX_DEPTH} deep")
    return root
