"""What a drawing in a Word document says of itself, and how its picture is had."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from domain.errors import BadInput
from engines.formats.captions import description
from engines.formats.docx.elements import Element, attribute, child, children, integer, name_of, within
from engines.formats.docx.package import Link, Package
from engines.formats.reading import EmbeddedPicture, is_named_formula

IMAGES = ("blip", "imagedata")

_FORMULA_PROGRAM = re.compile(
    r"Equation|MathType|ChemDraw|ISIS|MDLDraw|ACD\.ChemSketch|\w+\.Math", re.IGNORECASE
)


def picture_of(part: Element, path: Path, links: Mapping[str, Link]) -> EmbeddedPicture:
    if name_of(part) not in IMAGES:
        return EmbeddedPicture(_undrawn)
    link = links.get(attribute(part, "embed") or attribute(part, "id") or "")
    hidden = child(part.getparent(), "srcRect")
    left, top, right, bottom = (max(0, integer(attribute(hidden, side), 0)) / 100_000 for side in "ltrb")
    return EmbeddedPicture(partial(_load, path, link and link.part), crop=(left, top, right, bottom))


def description_of(drawing: Element) -> str | None:
    details = _details(drawing)
    return description(*(attribute(details, name) for name in ("descr", "alt", "title")))


def has_formula_name(drawing: Element) -> bool:
    details = _details(drawing)
    names = (attribute(details, name) or "" for name in ("name", "title", "descr", "alt"))
    return any(map(is_named_formula, names))


def is_formula_object(drawing: Element) -> bool:
    objects = (item for name in ("OLEObject", "objectEmbed") for item in children(drawing, name))
    programs = (attribute(it, "ProgID") or attribute(it, "progId") or "" for it in objects)
    return any(map(_FORMULA_PROGRAM.match, programs))


def _details(drawing: Element) -> Element | None:
    return next(within(drawing, ("docPr", "shape")), None)


def _load(path: Path, part: str | None) -> bytes:
    if part is None:
        raise BadInput("is linked from outside the document", "Embed it in the document, and add that.")
    with Package(path) as package:
        return package.read(part)


def _undrawn() -> bytes:
    raise BadInput(
        "is a chart or diagram that only Word can draw", "Save the document as a PDF, and add that."
    )
