"""Tells a site's navigation, banners, notices, footers and forms from what the page is about.

Tags and class names are used loosely, and a lost sentence costs more than a stray link. So a name alone
never removes prose.
"""

import re
from enum import Enum, auto

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engines.formats.html.nodes import attribute, names

_NAVIGATION_ROLES = ("navigation", "menu", "menubar", "search", "toolbar")
_NAVIGATION_NAME = re.compile(
    r"(?:\w+[-_])?(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|share|social|pagination|skip)(?:[-_][\w-]+)?"
)
_EDGE_NAME = re.compile(r"(?:(?:site|page|global)[-_]?)?(?:footer|masthead)|(?:site|global)[-_]?header")
_NOTICE_NAME = re.compile(r"cookie|consent|gdpr|onetrust")
_NOTICE = re.compile(
    r"\b(?:uses?|accept|allow|reject|manage|verwende\w+|utilis\w+)\b[^.]{0,60}\bcookies", re.I
)
_BOILERPLATE = re.compile(
    r"©|all rights reserved|privacy (?:policy|notice)|terms of (?:use|service)|\bcookies\b|newsletter", re.I
)
_PAGER = re.compile(r"\( ?\d+ of \d+ ?\)")
_CONTENT = "main, article, [role=main]"
_FIELDS = "input:not([type=hidden], [type=checkbox], [type=radio]), button, select"
_LONGEST_NOTICE = 5_000
_LONGEST_BOILERPLATE = 300
_SHORTEST_PROSE = 60


class Part(Enum):
    CONTENT = auto()
    EDGE = auto()
    """A banner, footer or form. Titles, prose, numbers and tables in it are kept."""
    FURNITURE = auto()


class Furniture:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._page_length = _length(page.body) if page.body else 0

    def part_of(self, node: LexborNode, *, in_content: bool) -> Part:
        """`in_content` is true inside an article or a section, whose header and footer are its own."""
        part = _suspicion(node, in_content=in_content)
        if part is Part.CONTENT or node.css_first(_CONTENT):
            return Part.CONTENT
        # Some sites wrap the whole page in a form, and an unclosed tag does the same.
        wraps_page = _length(node) - _linked_length(node) > self._page_length / 2
        return Part.CONTENT if wraps_page and not _is_notice(node) else part


def is_worth_keeping(text: str, *, linked: int, part: Part) -> bool:
    """Of a paragraph outside any title or table. `linked` counts its characters that are in links."""
    if part is Part.CONTENT:
        return not _PAGER.fullmatch(text)
    if len(text) < _LONGEST_BOILERPLATE and _BOILERPLATE.search(text):
        return False
    own = len(text) - linked
    is_sentence = text.endswith((".", "。")) and own >= _SHORTEST_PROSE / 2
    # A date, a price or a patent marking is short, and may be the evidence.
    has_number = own > linked and any(map(str.isdigit, text))
    return is_sentence or has_number or own >= _SHORTEST_PROSE


def _suspicion(node: LexborNode, *, in_content: bool) -> Part:
    tag, role = node.tag, attribute(node, "role").lower()
    if tag in ("html", "body"):
        return Part.CONTENT
    if _is_notice(node):
        return Part.FURNITURE
    if tag in ("nav", "search") or role in _NAVIGATION_ROLES:
        return Part.FURNITURE if _is_links(node) else Part.EDGE
    called = names(node)
    is_inline = tag in ("a", "span") and not any("skip" in name for name in called)
    if not is_inline and any(map(_NAVIGATION_NAME.fullmatch, called)) and _is_links(node):
        return Part.FURNITURE
    is_edge = tag in ("header", "footer") or any(map(_EDGE_NAME.fullmatch, called))
    if role in ("banner", "contentinfo") or (is_edge and not in_content and not _holds_title(node)):
        return Part.EDGE
    is_small_form = tag == "form" and node.css_first(_FIELDS) and _length(node) < 10 * _SHORTEST_PROSE
    return Part.EDGE if is_small_form else Part.CONTENT


def _is_notice(node: LexborNode) -> bool:
    is_dialog = node.tag == "dialog" or attribute(node, "role") in ("dialog", "alertdialog")
    if not is_dialog and not any(map(_NOTICE_NAME.search, names(node))):
        return False
    text = node.text(separator=" ")
    is_answerable = node.css_first("button, input, a") is not None and node.css_first("h1") is None
    return is_answerable and _length(node) < _LONGEST_NOTICE and _NOTICE.search(text) is not None


def _holds_title(node: LexborNode) -> bool:
    """A site's name in its banner is a link, and a page's own title is not."""
    title = node.css_first("h1")
    return title is not None and not _linked_length(title)


def _is_links(node: LexborNode) -> bool:
    linked = _linked_length(node)
    return linked > 0 and _length(node) - linked < min(linked, _SHORTEST_PROSE)


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))


def _linked_length(node: LexborNode) -> int:
    return sum(map(_length, node.css("a[href], button, select")))
