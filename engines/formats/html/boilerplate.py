"""The separation of a page's content from navigation, banners, cookie notices, footers and forms.

Sites use tags and class names loosely, and losing a sentence is worse than keeping a stray link. So an
element is never dropped for its tag or class alone: its text must look like boilerplate too.
"""

import re
from enum import Enum, auto

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engines.formats.html.forms import is_filled_form
from engines.formats.html.nodes import attribute, id_and_classes

_NAVIGATION_ROLES = ("navigation", "menu", "menubar", "search", "toolbar")
_NAVIGATION_NAME = re.compile(
    r"(?:\w+[-_])?(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|share|social|pagination|skip)(?:[-_][\w-]+)?"
)
_PERIPHERAL_NAME = re.compile(r"(?:(?:site|page|global)[-_]?)?(?:footer|masthead)|(?:site|global)[-_]?header")
_WATERMARK_NAME = re.compile(r"(?:\w+[-_])?watermark(?:[-_]\w+)?")
_COOKIE_NOTICE_NAME = re.compile(r"cookie|consent|gdpr|onetrust")
_COOKIE_NOTICE_TEXT = re.compile(
    r"\b(?:uses?|accept|allow|reject|manage|verwende\w+|utilis\w+)\b[^.]{0,60}\bcookies", re.I
)
_SMALL_PRINT = re.compile(
    r"©|all rights reserved|privacy (?:policy|notice)|terms of (?:use|service)|\bcookies\b|newsletter", re.I
)
_PAGER = re.compile(r"\( ?\d+ of \d+ ?\)")
_CONTENT_SELECTOR = "main, article, [role=main]"
_FORM_FIELD_SELECTOR = "input:not([type=hidden], [type=checkbox], [type=radio]), button, select"
_MAX_COOKIE_NOTICE_CHARS = 5_000
_MAX_SMALL_PRINT_CHARS = 300
_MIN_PROSE_CHARS = 60
_MIN_SENTENCE_CHARS = 30
_MAX_SMALL_FORM_CHARS = 600


class Region(Enum):
    CONTENT = auto()
    PERIPHERAL = auto()
    """A banner, footer or form. Titles, prose, numbers and tables in it are kept."""
    BOILERPLATE = auto()
    """Navigation, a cookie notice or a watermark, which is left out whole."""


class RegionClassifier:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._page_length = _text_length(page.body) if page.body else 0

    def classify(self, node: LexborNode, *, in_content: bool) -> Region:
        """Return whether an element is content, peripheral (such as a banner) or boilerplate.

        `in_content` is true inside an article or a section, whose header and footer are content too.
        """
        region = _apparent_region(node, in_content=in_content)
        if region is Region.CONTENT or node.css_first(_CONTENT_SELECTOR):
            return Region.CONTENT
        # Some sites wrap the whole page in a form, and an unclosed tag does the same.
        wraps_page = _text_length(node) - _linked_length(node) > self._page_length / 2
        return Region.CONTENT if wraps_page and not _is_cookie_notice(node) else region


def is_worth_keeping(text: str, *, linked_chars: int, region: Region) -> bool:
    """Tell whether a paragraph of a web page belongs in the document's text.

    In a content region, nearly all do. In a peripheral region, only prose and text with a number do, and
    small print does not. `linked_chars` is how many of the paragraph's characters are inside links.
    """
    if region is Region.CONTENT:
        return not _PAGER.fullmatch(text)
    if len(text) < _MAX_SMALL_PRINT_CHARS and _SMALL_PRINT.search(text):
        return False
    unlinked_chars = len(text) - linked_chars
    is_sentence = text.endswith((".", "。")) and unlinked_chars >= _MIN_SENTENCE_CHARS
    # A date, a price or a patent marking is short, and may be the evidence.
    has_number = unlinked_chars > linked_chars and any(map(str.isdigit, text))
    return is_sentence or has_number or unlinked_chars >= _MIN_PROSE_CHARS


def _apparent_region(node: LexborNode, *, in_content: bool) -> Region:
    """Return the kind of region that an element looks like, from its tag, role, id, classes and text.

    `RegionClassifier.classify` overrules this if the element wraps the page's main content.
    """
    tag, role = node.tag, attribute(node, "role").lower()
    if tag in ("html", "body"):
        return Region.CONTENT
    if _is_cookie_notice(node):
        return Region.BOILERPLATE
    if tag in ("nav", "search") or role in _NAVIGATION_ROLES:
        return Region.BOILERPLATE if _is_mostly_links(node) else Region.PERIPHERAL
    names = id_and_classes(node)
    if any(map(_WATERMARK_NAME.fullmatch, names)) and 0 < _text_length(node) < _MIN_PROSE_CHARS:
        return Region.BOILERPLATE
    is_inline = tag in ("a", "span") and not any("skip" in name for name in names)
    if not is_inline and any(map(_NAVIGATION_NAME.fullmatch, names)) and _is_mostly_links(node):
        return Region.BOILERPLATE
    is_header_or_footer = tag in ("header", "footer") or any(map(_PERIPHERAL_NAME.fullmatch, names))
    is_site_wide = is_header_or_footer and not in_content and not _holds_title(node)
    if is_site_wide or role in ("banner", "contentinfo"):
        return Region.PERIPHERAL
    is_small_form = (
        tag == "form" and node.css_first(_FORM_FIELD_SELECTOR) and _text_length(node) < _MAX_SMALL_FORM_CHARS
    )
    return Region.PERIPHERAL if is_small_form and not is_filled_form(node) else Region.CONTENT


def _is_cookie_notice(node: LexborNode) -> bool:
    is_dialog = node.tag == "dialog" or attribute(node, "role") in ("dialog", "alertdialog")
    if not is_dialog and not any(map(_COOKIE_NOTICE_NAME.search, id_and_classes(node))):
        return False
    text = node.text(separator=" ")
    is_answerable = node.css_first("button, input, a") is not None and node.css_first("h1") is None
    is_short = _text_length(node) < _MAX_COOKIE_NOTICE_CHARS
    return is_answerable and is_short and _COOKIE_NOTICE_TEXT.search(text) is not None


def _holds_title(node: LexborNode) -> bool:
    """Tell whether an element contains the page's title, which is an `h1` with no link in it.

    An `h1` with a link is usually the site's name.
    """
    title = node.css_first("h1")
    return title is not None and not _linked_length(title)


def _is_mostly_links(node: LexborNode) -> bool:
    linked_chars = _linked_length(node)
    return linked_chars > 0 and _text_length(node) - linked_chars < min(linked_chars, _MIN_PROSE_CHARS)


def _text_length(node: LexborNode) -> int:
    """Count the characters in an element, other than white space."""
    return len("".join(node.text().split()))


def _linked_length(node: LexborNode) -> int:
    return sum(map(_text_length, node.css("a[href], button, select")))
