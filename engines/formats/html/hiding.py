"""The elements that a page's CSS hides, and those among them that a reader can open, such as tabs."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engines.formats.html.lengths import to_pixels
from engines.formats.html.nodes import attribute, id_and_classes, sibling_element
from engines.formats.html.paint import MAX_UNSEEN_OPACITY
from engines.formats.html.stylesheet import Css

_MIN_OFF_SCREEN_PIXELS = 900
_CONTROL_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_CONTROL_SELECTOR = (
    ", ".join(
        (*(f"[{name}]" for name in _CONTROL_ATTRIBUTES[:-1]), "[role=tab][href]", "[data-toggle][href]")
    )
    + ", [data-bs-toggle][href], [class*=tab] a[href^='#']"
)
_PANEL_NAME = re.compile(
    r"(?<![a-z])(?:tab(?:s|\d+|content|panel|pane|body)?|pane|accordion\w*|collaps(?:e|ed|ible)|expandable"
    r"|faq|slide|carousel|(?:read|show)[-_]?more)(?![a-z])"
)
_OPEN_NAME = re.compile(r"(?:is-)?(?:active|current|selected|open)")
_POP_UP_NAME = re.compile(
    r"modal|dialog|pop-?(?:up|over)|tooltip|drop-?down|menu"
    r"|(?<![a-z])(?:nav|search|log-?in|sign-?(?:in|up)|share(?![a-z]))"
)
_MESSAGE_NAME = re.compile(
    r"message|alert|warning|error|success|promo|banner|social|subscri|(?<![a-z])ad[sx]?\b"
)
_SENTENCE_END = re.compile(r"。|\.[\"”’)]?(?:\s|\Z)")
_MIN_SENTENCE_CHARS = 15
_MIN_UNPUNCTUATED_PROSE_CHARS = 100
_POP_UP_ROLES = ("dialog", "alertdialog", "menu", "listbox", "tooltip", "alert", "status")
_SCREEN_READER_NAME = re.compile(r"sr-only|screen-?reader|visually-?hidden|skip")
_FADE_IN_NAME = re.compile(r"fade|animat|reveal|lazy|\bwow\b|data-(?:aos|w-id|framer|scroll|sal)\b")
_EMPTY_CLIP = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)|circle\(0(?:px|%)?\)")
_ZERO_SCALE = re.compile(r"scale[xy]?\(0(?:, ?0)?\)")


class Hiding:
    """The judge of which of a page's elements are hidden."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._controlled_ids = {
            name.removeprefix("#")
            for control in page.css(_CONTROL_SELECTOR)
            for source in _CONTROL_ATTRIBUTES
            for name in attribute(control, source).split()
        } - {""}
        self._has_scripts = page.css_first("script") is not None

    def is_hidden(self, node: LexborNode, css: Css) -> bool:
        """Tell whether an element cannot be seen, and is not one that a reader can open."""
        return (_is_undisplayed(node, css) or _is_out_of_sight(node, css)) and not self._is_revealed(node)

    def takes_no_place(self, node: LexborNode, css: Css) -> bool:
        """Tell whether an element is hidden so that it uses up no list number and no column."""
        return _is_undisplayed(node, css) and not self._is_revealed(node)

    def _is_revealed(self, node: LexborNode) -> bool:
        """Tell whether a hidden element shows once the page has loaded, or when its tab is clicked."""
        if node.tag in ("html", "body"):
            return True
        if _is_interface(node):
            return False
        if attribute(node, "role") == "tabpanel" or attribute(node, "id") in self._controlled_ids:
            return True
        if node.tag in ("span", "a", "label", "input", "img"):
            return _is_named_as_panel(node)
        before, after = sibling_element(node, "prev"), sibling_element(node, "next")
        return (
            _is_named_as_panel(node)
            or (node.parent is not None and _is_named_as_panel(node.parent))
            or (before is not None and _opens_next(before))
            or any(it is not None and _is_open_twin(it, node) for it in (before, after))
            or (self._has_scripts and node.css_first("main, article h1") is not None)
        )


def is_prose(node: LexborNode) -> bool:
    """Tell whether a hidden element holds prose. Most hold menus, labels, messages and advertisements."""
    if node.tag == "svg" or _is_interface(node) or _MESSAGE_NAME.search(" ".join(id_and_classes(node))):
        return False
    if node.css_first("input, button, math"):
        return False
    text = " ".join(node.text().split())
    length = len(text) - sum(len(" ".join(link.text().split())) for link in node.css("a[href]"))
    if 2 * length <= len(text):
        return False
    is_in_sentence = (
        node.parent is not None
        and node.parent.tag == "p"
        and all(it is not None and (it.text_content or "").strip() for it in (node.prev, node.next))
    )
    is_sentence = length >= _MIN_SENTENCE_CHARS and _SENTENCE_END.search(text) is not None
    return is_in_sentence or is_sentence or length >= _MIN_UNPUNCTUATED_PROSE_CHARS


def _is_interface(node: LexborNode) -> bool:
    """Tell whether an element is part of a site's controls, such as a menu or a hint for screen readers."""
    names = " ".join(id_and_classes(node))
    is_named = _POP_UP_NAME.search(names) or _SCREEN_READER_NAME.search(names)
    role = attribute(node, "role")
    return role != "tabpanel" and (bool(is_named) or role in _POP_UP_ROLES or node.tag in ("dialog", "nav"))


def _is_undisplayed(node: LexborNode, css: Css) -> bool:
    if display := css.get("display"):
        return display == "none"
    is_closed_dialog = node.tag == "dialog" and "open" not in node.attributes
    return is_closed_dialog or node.attributes.get("hidden", "until-found") != "until-found"


def _is_out_of_sight(node: LexborNode, css: Css) -> bool:
    """Tell whether an element is invisible, clipped away, or moved off the screen."""
    if css.get("visibility") in ("hidden", "collapse") or _is_clear(css):
        return not _fades_in(node, css)
    position = css.get("position", "static")
    is_absolute = position in ("absolute", "fixed")
    offsets = ["text-indent", *(("left", "top") if position != "static" else ())]
    offsets += ("margin-left", "margin-top", "right") if is_absolute else ()
    if any((to_pixels(css[name]) or 0) <= -_MIN_OFF_SCREEN_PIXELS for name in offsets if name in css):
        return True
    if _EMPTY_CLIP.fullmatch(css.get("clip-path", "")) or (
        is_absolute and _EMPTY_CLIP.fullmatch(css.get("clip", ""))
    ):
        return True
    return _ZERO_SCALE.fullmatch(css.get("transform", "")) is not None or _is_collapsed(css)


def _is_clear(css: Css) -> bool:
    opacity = to_pixels(css.get("opacity", ""))
    return opacity is not None and opacity <= MAX_UNSEEN_OPACITY


def _is_collapsed(css: Css) -> bool:
    # Padding in percent gives a box with no height the shape of its picture.
    if css.get("overflow") not in ("hidden", "clip") or "%" in css.get("padding", ""):
        return False
    sizes = (to_pixels(css.get(name, "")) for name in ("height", "max-height", "width", "max-width"))
    return any(size is not None and size <= 1 for size in sizes)


def _fades_in(node: LexborNode, css: Css) -> bool:
    """Tell whether an invisible element is about to be animated into view."""
    is_animated = any(css.get(name, "none") != "none" for name in ("animation", "animation-name"))
    slides = _is_clear(css) and "translate" in css.get("transform", "")
    is_named = _FADE_IN_NAME.search(" ".join([*id_and_classes(node), *node.attributes]))
    return (is_animated or slides or bool(is_named)) and not _is_interface(node)


def _is_named_as_panel(node: LexborNode) -> bool:
    return node.tag != "body" and any(map(_PANEL_NAME.search, id_and_classes(node)))


def _opens_next(node: LexborNode) -> bool:
    """Tell whether an element is the button or the heading that opens the one after it."""
    heading = node.tag in ("h2", "h3", "h4", "h5", "h6", "dt")
    if "aria-expanded" in node.attributes or (heading and node.css_first("[aria-expanded]")):
        return True
    return (heading or node.tag in ("button", "label")) and _is_named_as_panel(node)


def _is_open_twin(other: LexborNode, node: LexborNode) -> bool:
    """Tell whether another element has the same classes, and one more that marks it as the open one."""
    own, others = (set(attribute(it, "class").split()) for it in (node, other))
    return bool(own) and own < others and all(map(_OPEN_NAME.fullmatch, others - own))
