"""The fills and sizes of the shapes and pictures that may lie under or over a document's text.

A shape is a `wsp` element in DrawingML, or a `shape`, `rect` and so on in the older VML.
"""

import re
from collections.abc import Iterator

from engines.formats.docx.appearance.colours import Fill, Palette, parse_colour
from engines.formats.docx.elements import Element, attribute, child, local_name, parse_int
from engines.formats.visibility import WHITE, is_black

_SHAPE_TAGS = (
    "{*}wsp",
    "{*}pic",
    *(f"{{urn:schemas-microsoft-com:vml}}{it}" for it in ("shape", "rect", "roundrect", "oval")),
)
_EMUS_PER_POINT = 12_700
_POINTS_PER_UNIT = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
_MIN_PAGE_ART_POINTS = 200
_MIN_COVER_WIDTH_POINTS = 15
_MIN_COVER_HEIGHT_POINTS = 8


def fill_of(shape: Element, palette: Palette) -> Fill | None:
    """Return what a shape or a picture paints, or None if it is transparent."""
    if local_name(shape) == "pic" or child(shape, "imagedata") is not None:
        return Fill(None)
    if (properties := child(shape, "spPr")) is None:
        if attribute(shape, "filled") in ("f", "false"):
            return None
        is_plain = not any(attribute(child(shape, "fill"), name) for name in ("type", "opacity", "color"))
        return Fill(parse_colour(attribute(shape, "fillcolor") or "white") if is_plain else None)
    if (solid := child(properties, "solidFill")) is not None:
        return Fill(palette.solid_colour(solid))
    if child(properties, "noFill") is not None:
        return None
    if any(local_name(it).endswith("Fill") for it in properties):
        return Fill(None)
    styled = child(shape, "style", "fillRef")
    return Fill(None) if parse_int(attribute(styled, "idx"), 0) else None


def find_art(root: Element, palette: Palette) -> Iterator[Element]:
    """Yield the pictures and the coloured shapes, on which white text could be read."""
    return (it for it in root.iter(*_SHAPE_TAGS) if fill_of(it, palette) not in (None, Fill(WHITE)))


def _overlaps_text(shape: Element) -> bool:
    """Tell whether a shape floats under or over the text, and does not push it aside."""
    if (anchor := _anchor_of(shape)) is not None:
        return child(anchor, "wrapNone") is not None or attribute(anchor, "behindDoc") in ("1", "true")
    return "position:absolute" in _vml_style(shape)


def is_behind_text(shape: Element) -> bool:
    return attribute(_anchor_of(shape), "behindDoc") in ("1", "true") or "z-index:-" in _vml_style(shape)


def is_page_art(shape: Element) -> bool:
    """Tell whether a shape in a header is large enough to lie behind the body, and is no faint watermark."""
    is_watermark = "watermark" in (attribute(shape, "id") or "").lower()
    return _overlaps_text(shape) and _size_of(shape)[1] >= _MIN_PAGE_ART_POINTS and not is_watermark


def is_black_cover(shape: Element, palette: Palette) -> bool:
    """Tell whether a shape is a plain black box in front of the text, large enough to cover a word."""
    fill, (width, height) = fill_of(shape, palette), _size_of(shape)
    outline = attribute(child(shape, "spPr", "prstGeom"), "prst") or local_name(shape)
    return (
        fill is not None
        and is_black(fill.colour)
        and outline.lower() in ("rect", "roundrect")
        and _overlaps_text(shape)
        and not is_behind_text(shape)
        and width >= _MIN_COVER_WIDTH_POINTS
        and height >= _MIN_COVER_HEIGHT_POINTS
        and next(shape.iterancestors("{*}wgp", "{*}wpc", "{*}group"), None) is None
        and next(shape.iter("{*}t"), None) is None
    )


def _anchor_of(shape: Element) -> Element | None:
    holder = next(shape.iterancestors("{*}anchor", "{*}r"), None)
    return holder if holder is not None and local_name(holder) == "anchor" else None


def _vml_style(shape: Element) -> str:
    return (attribute(shape, "style") or "").replace(" ", "")


def _size_of(shape: Element) -> tuple[float, float]:
    """Return the width and height of a floating shape, in points."""
    if (extent := child(_anchor_of(shape), "extent")) is not None:
        width, height = (parse_int(attribute(extent, it), 0) / _EMUS_PER_POINT for it in ("cx", "cy"))
        return width, height
    lengths = re.findall(r"(?<![\w-])(width|height):(\d{1,6}(?:\.\d{1,9})?)([a-z]+)", _vml_style(shape))
    points = {name: float(number) * _POINTS_PER_UNIT.get(unit, 0) for name, number, unit in lengths}
    return points.get("width", 0), points.get("height", 0)
