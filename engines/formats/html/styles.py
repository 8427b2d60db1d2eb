"""What an element's tag and CSS mean for its text."""

import re
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from domain.exponents import Level
from engines.formats.html.furniture import Part
from engines.formats.html.nodes import attribute, names
from engines.formats.html.stylesheet import Css

LEVELS = {"sup": Level.RAISED, "super": Level.RAISED, "sub": Level.LOWERED}

_UNSEEN = re.compile(
    "head|title|noembed|noframes|iframe|svg|select|datalist|audio|video|canvas|rp|del|s|strike"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|dir|div|dl|dt|fieldset|figcaption"
    "|figure|footer|form|h[1-6]|header|hgroup|hr|legend|li|listing|main|menu|nav|ol|p|plaintext|pre|section"
    "|summary|table|td|textarea|th|tr|ul|xmp"
    # Patent databases keep these from the offices' XML.
    "|abstract|claim|claim-statement|claim-text|heading|invention-title"
)
_PREFORMATTED = ("pre", "listing", "plaintext", "textarea", "xmp")
_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"heading": 3}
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
    """What an element inherits from those around it."""

    depth: int = 0
    level: Level = Level.BASELINE
    preformatted: bool = False
    font: str | None = None
    heading: int | None = None
    bold: bool = False
    centred: bool = False
    in_link: bool = False
    in_note: bool = False
    in_cell: bool = False
    in_content: bool = False
    part: Part = Part.CONTENT


def restyle(style: Style, node: LexborNode, css: Css) -> Style:
    tag, role = node.tag or "", attribute(node, "role")
    if tag not in LEVELS and (level := LEVELS.get(css.get("vertical-align", ""))):
        style = replace(style, level=level)
    if fonts := css.get("font-family") or attribute(node, "face"):
        style = replace(style, font=fonts.partition(",")[0].strip("\"' "))
    alignment = css.get("text-align") or attribute(node, "align").lower()
    is_note = role in _NOTE_ROLES or any(map(_NOTE_NAME.fullmatch, names(node)))
    is_preformatted = tag in _PREFORMATTED or css.get("white-space", "").startswith("pre")
    return replace(
        style,
        depth=style.depth + 1,
        preformatted=style.preformatted or is_preformatted,
        heading=_HEADINGS.get(tag, style.heading),
        bold=style.bold or tag in ("b", "strong") or css.get("font-weight") in ("bold", "700"),
        centred=alignment == "center" if alignment else style.centred or tag == "center",
        in_link=style.in_link or tag == "button" or (tag == "a" and "href" in node.attributes),
        in_note=style.in_note or (is_note and is_block(node, css)),
        in_cell=style.in_cell or tag in ("td", "th"),
        in_content=style.in_content or tag in ("main", "article", "section", "blockquote") or role == "main",
    )


def is_block(node: LexborNode, css: Css) -> bool:
    return _BLOCK.fullmatch(node.tag or "") is not None or css.get("display") == "block"


def is_absent(node: LexborNode, css: Css) -> bool:
    """Whether it takes no room. A struck-out item keeps its number, but an absent one takes none."""
    return node.attributes.get("hidden", "until-found") != "until-found" or css.get("display") == "none"


def is_unseen(node: LexborNode, css: Css) -> bool:
    if node.tag in ("html", "body"):  # These are hidden only until a script has run.
        return False
    hidden = is_absent(node, css) or css.get("visibility") == "hidden"
    struck = "line-through" in css.get("text-decoration-line", "")
    # A translated patent carries each original sentence too, hidden by a sheet that is not saved with it.
    is_original = "google-src-text" in names(node)
    return hidden or struck or is_original or _UNSEEN.fullmatch(node.tag or "") is not None


def list_numerals(node: LexborNode, css: Css) -> str:
    given = [*css.get("list-style-type", "").split(), attribute(node, "type")]
    return next((_LIST_FORMATS[name] for name in given if name in _LIST_FORMATS), "decimal")
