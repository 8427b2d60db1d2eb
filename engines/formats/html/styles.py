"""The effect of an element's tag and CSS on its text."""

import re
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from domain.text.exponents import ScriptLevel
from engines.formats.html.boilerplate import Region
from engines.formats.html.nodes import attribute, id_and_classes
from engines.formats.html.paint import Paint, inherit_paint
from engines.formats.html.stylesheet import Css
from engines.formats.html.tables import table_tag

SCRIPT_LEVELS = {"sup": ScriptLevel.RAISED, "super": ScriptLevel.RAISED, "sub": ScriptLevel.LOWERED}

_OMITTED_TAG = re.compile("head|title|noembed|noframes|datalist|audio|video|canvas|rp|del|s|strike")
_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|dir|div|dl|dt|fieldset|figcaption"
    "|figure|footer|form|h[1-6]|header|hgroup|hr|legend|li|listing|main|menu|nav|ol|p|plaintext|pre|section"
    "|summary|table|td|textarea|th|tr|ul|xmp"
    # Patent websites keep these tags from the patent offices' XML.
    "|abstract|claim|claim-statement|claim-text|heading|invention-title"
)
_PREFORMATTED_TAGS = ("pre", "listing", "plaintext", "textarea", "xmp")
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"heading": 3}
_BROWSER_PAINT = Paint()
_BOLD_WEIGHTS = ("bold", "bolder", "600", "700", "800", "900")
_NOTE_ROLES = ("doc-footnote", "doc-endnote", "doc-endnotes")
_NOTE_NAME = re.compile(r"footnotes?|msofootnotetext|sdfootnote\d*")
_LIST_FORMATS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerAlpha"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperAlpha"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    "decimal": "decimal",
    "decimal-leading-zero": "decimalZero",
    **dict.fromkeys(("none", "disc", "circle", "square"), "none"),
}


@dataclass(frozen=True, slots=True)
class Style:
    """The formatting and context that an element inherits from its ancestors."""

    depth: int = 0
    level: ScriptLevel = ScriptLevel.BASELINE
    preformatted: bool = False
    font: str | None = None
    heading: int | None = None
    bold: bool = False
    centred: bool = False
    in_link: bool = False
    in_note: bool = False
    in_cell: bool = False
    in_content: bool = False
    in_margin: bool = False
    """Whether the element is in a header or a footer, even one that is part of the content."""
    region: Region = Region.CONTENT
    paint: Paint = _BROWSER_PAINT


def inherit_style(style: Style, node: LexborNode, css: Css, *, has_unseen_rules: bool) -> Style:
    """Return the style of an element's contents, given its parent's style and its own CSS."""
    tag, role = node.tag or "", attribute(node, "role")
    if tag not in SCRIPT_LEVELS and (level := SCRIPT_LEVELS.get(css.get("vertical-align", ""))):
        style = replace(style, level=level)
    if fonts := css.get("font-family") or attribute(node, "face"):
        style = replace(style, font=fonts.partition(",")[0].strip("\"' "))
    alignment = css.get("text-align") or attribute(node, "align").lower()
    is_note = role in _NOTE_ROLES or any(map(_NOTE_NAME.fullmatch, id_and_classes(node)))
    is_preformatted = tag in _PREFORMATTED_TAGS or css.get("white-space", "").startswith("pre")
    return replace(
        style,
        depth=style.depth + 1,
        preformatted=style.preformatted or is_preformatted,
        heading=_HEADING_LEVELS.get(tag, style.heading),
        bold=style.bold or tag in ("b", "strong") or css.get("font-weight") in _BOLD_WEIGHTS,
        centred=alignment == "center" if alignment else style.centred or tag == "center",
        in_link=style.in_link or tag == "button" or (tag == "a" and "href" in node.attributes),
        in_note=style.in_note or (is_note and is_block(node, css)),
        in_cell=style.in_cell or tag in ("td", "th"),
        in_content=style.in_content or tag in ("main", "article", "section", "blockquote") or role == "main",
        in_margin=style.in_margin or (tag in ("header", "footer") and not style.in_content),
        paint=inherit_paint(style.paint, node, css, has_unseen_rules=has_unseen_rules),
    )


def is_block(node: LexborNode, css: Css) -> bool:
    return _BLOCK_TAG.fullmatch(table_tag(node) or "") is not None or css.get("display") == "block"


def is_left_out(node: LexborNode, css: Css) -> bool:
    """Tell whether an element's contents are struck out, or are not text."""
    if node.tag in ("html", "body"):
        return False
    struck = "line-through" in css.get("text-decoration-line", "")
    # A translated patent carries each original sentence too, hidden by a sheet that is not saved with it.
    is_original = "google-src-text" in id_and_classes(node)
    return struck or is_original or _OMITTED_TAG.fullmatch(node.tag or "") is not None


def list_number_format(node: LexborNode, css: Css) -> str:
    """Return an ordered list's style, as `format_list_number` names it."""
    given = [*css.get("list-style-type", "").split(), attribute(node, "type")]
    return next((_LIST_FORMATS[name] for name in given if name in _LIST_FORMATS), "decimal")
