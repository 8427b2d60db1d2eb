"""The parsing of a patent's XML. Its DTD is ignored, so that no entity is expanded and nothing is fetched."""

import re
from html.entities import html5
from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from domain.errors import BadInput
from engines.formats.decoding import decode
from engines.formats.detection import PATENT_ROOTS, bulk_file_error
from engines.formats.uspto.sgml import sgml_to_xml

_DOWNLOAD_AGAIN = "Download it again, or add the patent as a PDF."
_ROOT = re.compile(rf"<(?:{PATENT_ROOTS})[\s>]")
# Older files declare their pictures as entities, which hold no text.
_TEXT_ENTITY = re.compile(r"<!ENTITY(?![^<>]{0,300}\sNDATA\s+\w+\s*>)")
_NAMED_CHARACTER = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z][\w.]{0,31});")
# ISO 8879 names the Greek letters as HTML does not: &mgr; is μ.
_GREEK_NAMES = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_GREEK = {f"{name}gr": chr(code) for code, name in enumerate(_GREEK_NAMES.split(), start=ord("α"))}


def parse_patent(path: Path) -> Element:
    """Parse a patent's XML or SGML file, and return its root element.

    Raise `BadInput` if the file is damaged, declares text entities, or holds more than one patent.
    """
    text = decode(path.read_bytes())
    root = _ROOT.search(text)
    if root is None:
        raise BadInput("is truncated or damaged XML: it holds no patent", _DOWNLOAD_AGAIN)
    if _ROOT.search(text, root.end()):
        raise bulk_file_error()
    if _TEXT_ENTITY.search(text, 0, root.start()):
        raise BadInput("declares XML entities, which are never expanded", _DOWNLOAD_AGAIN)
    # A sequence listing may follow as a document of its own. Blank lines keep the parser's line numbers true.
    body = text[root.start() :].partition("<?xml ")[0].rstrip("\0\x1a \r\n")
    if body.startswith("<PATDOC"):
        body = sgml_to_xml(body)
    body = "\n" * text.count("\n", 0, root.start()) + _NAMED_CHARACTER.sub(_resolve_named_character, body)
    # Without `huge_tree`, the parser also refuses elements nested over 256 deep.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        return etree.fromstring(body.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = f"is XML that is truncated, malformed or nested too deeply, at line {error.lineno}"
        raise BadInput(cause, _DOWNLOAD_AGAIN) from None


def _resolve_named_character(reference: re.Match[str]) -> str:
    """Replace a named character, such as &mgr;, with numeric references. An unknown one becomes U+FFFD."""
    name = reference[1]
    greek = _GREEK.get(name.lower(), "\ufffd")
    characters = html5.get(f"{name};") or (greek.upper() if name[0].isupper() else greek)
    return "".join(f"&#{ord(character)};" for character in characters)
