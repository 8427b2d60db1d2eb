"""The colour and size of an element's text and the colour behind it, as far as the saved page tells them."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from tinycss2 import color4

from engines.formats.html.lengths import to_pixels
from engines.formats.html.nodes import attribute
from engines.formats.html.stylesheet import Css
from engines.formats.visibility import BLACK, MAX_UNREADABLE_POINTS, WHITE, Colour, Sight, sight_of

MAX_UNSEEN_OPACITY = 0.03

_MAX_UNREADABLE_PIXELS = MAX_UNREADABLE_POINTS * 4 / 3
_MAX_COLOUR_CHARS = 60
_BGCOLOR_TAGS = ("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th")
# Browsers give these colours of their own.
_SELF_COLOURED_TAGS = ("button", "input", "select", "textarea", "dialog")
_MARK_YELLOW: Colour = (255, 255, 0)
_EDGE_PROPERTIES = ("text-shadow", "-webkit-text-stroke", "-webkit-text-stroke-width")


class Paint(NamedTuple):
    """How text is painted. A colour that cannot be known is None."""

    ink: Colour | None = BLACK
    backdrop: Colour | None = WHITE
    is_transparent: bool = False
    is_tiny: bool = False
    has_edges: bool = False
    """Whether the letters show whatever their colour, by a shadow, an outline or a picture within them."""

    @property
    def sight(self) -> Sight:
        if self.is_tiny:
            return Sight.HIDDEN
        if self.has_edges:
            return Sight.SEEN
        if self.is_transparent:
            return Sight.BLACKED_OUT if sight_of(BLACK, self.backdrop) is Sight.BLACKED_OUT else Sight.HIDDEN
        return sight_of(self.ink, self.backdrop)


def inherit_paint(paint: Paint, node: LexborNode, css: Css, *, has_unseen_rules: bool) -> Paint:
    """Return the paint of an element's contents.

    `has_unseen_rules` is true if the page links to style sheets, which could colour the page, or any
    element with a class or an id.
    """
    tag, attributes = node.tag, node.attributes
    may_be_styled = has_unseen_rules and (tag == "html" or "class" in attributes or "id" in attributes)
    if may_be_styled or tag in _SELF_COLOURED_TAGS:
        paint = Paint(None, None)
    elif tag == "mark":
        paint = Paint(None if has_unseen_rules else BLACK, _MARK_YELLOW, is_tiny=paint.is_tiny)
    elif tag == "a" and "href" in attributes:
        paint = paint._replace(ink=None, is_transparent=False)
    if css.get("position", "static") != "static" or "grid-area" in css:
        paint = paint._replace(backdrop=None)  # It may lie over a picture, or hold one that lies under it.
    if size := css.get("font-size"):
        paint = paint._replace(is_tiny=_is_tiny(size, paint.is_tiny))
    is_clipped = "text" in (css.get("background-clip"), css.get("-webkit-background-clip"))
    if is_clipped or any(css.get(name, "none") not in ("none", "0") for name in _EDGE_PROPERTIES):
        paint = paint._replace(has_edges=True)
    return _with_backdrop(_with_ink(paint, node, css), node, css)


def _with_ink(paint: Paint, node: LexborNode, css: Css) -> Paint:
    given = css.get("-webkit-text-fill-color") or css.get("color")
    if not given and node.tag in ("font", "body"):
        given = _legacy_colour(attribute(node, "color" if node.tag == "font" else "text"))
    if not given or given == "currentcolor":
        return paint
    colour, opacity = _parse_colour(given)
    return paint._replace(ink=colour, is_transparent=opacity <= MAX_UNSEEN_OPACITY)


def _with_backdrop(paint: Paint, node: LexborNode, css: Css) -> Paint:
    given = css.get("background-color")
    has_picture = css.get("background-image", "none") != "none"
    if node.tag in _BGCOLOR_TAGS:
        given = given or _legacy_colour(attribute(node, "bgcolor"))
        has_picture = has_picture or bool(attribute(node, "background"))
    if has_picture:
        return paint._replace(backdrop=None)
    if not given:
        return paint
    colour, opacity = (paint.ink, 1.0) if given == "currentcolor" else _parse_colour(given)
    return paint._replace(backdrop=colour if opacity == 1 else None) if opacity else paint


def _is_tiny(size: str, was_tiny: bool) -> bool:
    pixels = to_pixels(size)
    if pixels != 0 and re.search(r"(?:\d(?:em|ex|ch|%)|smaller|larger)\Z", size):
        return was_tiny
    # A page may set the root's size to anything.
    return pixels is not None and pixels <= (
        0 if size.endswith(("rem", "vw", "vh")) else _MAX_UNREADABLE_PIXELS
    )


def _legacy_colour(given: str) -> str:
    return f"#{given}" if re.fullmatch(r"[0-9a-fA-F]{6}", given) else given.lower()


@lru_cache(maxsize=1024)
def _parse_colour(text: str) -> tuple[Colour | None, float]:
    """Return a CSS colour and its opacity. The colour is None if it is a variable, or is not understood."""
    try:
        parsed = color4.parse_color(text) if len(text) <= _MAX_COLOUR_CHARS else None
        if not isinstance(parsed, color4.Color):
            return None, 1
        *levels, opacity = parsed.to("srgb")
        red, green, blue = (round(255 * min(max(it or 0, 0), 1)) for it in levels)
    except (NotImplementedError, ValueError, ArithmeticError):
        return None, 1
    return (red, green, blue), opacity or 0
