"""The pictures, words, alternative text and formula objects in a Word document's drawings."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from domain.errors import BadInput
from engines.formats.captions import choose_alt_text
from engines.formats.docx.elements import (
    Element,
    attribute,
    child,
    find_outermost,
    local_name,
    parse_int,
)
from engines.formats.docx.objects.embedded import embedded_object
from engines.formats.docx.package import Package, Relationship
from engines.formats.reading import EmbeddedPicture, is_formula_name

PICTURE_TAGS = ("blip", "imagedata")
CONTENT_TAGS = ("txbxContent", "textpath", "txBody", *PICTURE_TAGS, "chart", "relIds")

_CROP_UNITS_PER_WHOLE = 100_000
_FORMULA_PROGRAM = re.compile(
    r"Equation|MathType|ChemDraw|ISIS|MDLDraw|ACD\.ChemSketch|\w+\.Math", re.IGNORECASE
)


def picture_of(element: Element, path: Path, relationships: Mapping[str, Relationship]) -> EmbeddedPicture:
    """Return the picture that a drawing's element refers to, without loading it yet.

    For a chart, or a picture that is linked from outside the file, `load` raises `BadInput`.
    """
    if local_name(element) not in PICTURE_TAGS:
        return EmbeddedPicture(_refuse_chart)
    relationship = relationships.get(attribute(element, "embed") or attribute(element, "id") or "")
    crop = child(element.getparent(), "srcRect")
    left, top, right, bottom = (
        max(0, parse_int(attribute(crop, side), 0)) / _CROP_UNITS_PER_WHOLE for side in "ltrb"
    )
    return EmbeddedPicture(
        partial(_load_picture, path, relationship and relationship.part), crop=(left, top, right, bottom)
    )


def alt_text_of(drawing: Element) -> str | None:
    properties = _drawing_properties(drawing)
    return choose_alt_text(*(attribute(properties, name) for name in ("descr", "alt", "title")))


def has_formula_name(drawing: Element) -> bool:
    properties = _drawing_properties(drawing)
    names = (attribute(properties, name) or "" for name in ("name", "title", "descr", "alt"))
    return any(map(is_formula_name, names))


def is_formula_object(drawing: Element) -> bool:
    """Tell whether a drawing embeds an object from an equation or chemistry editor."""
    embedded = embedded_object(drawing)
    return bool(_FORMULA_PROGRAM.match(attribute(embedded, "ProgID") or attribute(embedded, "progId") or ""))


def is_hidden_drawing(drawing: Element) -> bool:
    properties = _drawing_properties(drawing)
    style = (attribute(properties, "style") or "").replace(" ", "")
    return attribute(properties, "hidden") in ("1", "true") or "visibility:hidden" in style


def is_watermark(drawing: Element) -> bool:
    """Tell whether a drawing is one that Word's Watermark command made, which names them so."""
    properties = _drawing_properties(drawing)
    return any("watermarkobject" in (attribute(properties, name) or "").lower() for name in ("id", "name"))


def drawn_texts(holder: Element | None) -> Iterator[str]:
    """Yield the words of each DrawingML paragraph in a shape, or in the data of a SmartArt diagram."""
    for paragraph in () if holder is None else holder.iter("{*}p"):
        pieces = paragraph.iter("{*}t", "{*}br")
        yield "".join(it.text or "" if local_name(it) == "t" else "\n" for it in pieces).strip()


def _drawing_properties(drawing: Element) -> Element | None:
    return next(find_outermost(drawing, ("docPr", "shape")), None)


def _load_picture(path: Path, part: str | None) -> bytes:
    if part is None:
        raise BadInput("is linked from outside the document", "Embed it in the document, and add that.")
    with Package(path) as package:
        return package.read(part)


def _refuse_chart() -> bytes:
    raise BadInput(
        "is a chart or diagram that only Word can draw", "Save the document as a PDF, and add that."
    )
