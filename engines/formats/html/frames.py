"""The frames, objects and drawings in a page that show content which is not in its text."""

import re

from selectolax.lexbor import LexborNode

from domain.documents.notices import Notice, NoticeKind
from engines.formats.html.nodes import attribute, id_and_classes, integer_attribute

EMBEDDING_TAGS = ("iframe", "frame", "object", "embed", "svg")

FRAMED_CONTENT = Notice(
    NoticeKind.UNREAD,
    "The page shows another page or a document in a frame, which was not read. Add that separately, or print "
    "the page to a PDF and add that.",
)
DRAWN_TEXT = Notice(
    NoticeKind.UNREAD,
    "The page has a chart or diagram (SVG) whose words were not read. Print it to a PDF, and add that.",
)

_MIN_FRAME_PIXELS = 100
_MIN_CHART_LABELS = 8
_MAX_ADDRESS_CHARS = 2_000
_MAX_WRAPPERS = 3
_DOCUMENT = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|rtf|odt|txt)(?![\w./])|application/(?:pdf|msword|vnd\.openxml)"
    r"|docs\.google\.com/(?:document|spreadsheets|presentation|g?view)|officeapps\.live\.com"
    r"|scribd\.com/embeds|documentcloud\.org"
)
_ACCESSORY = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|sponsor\w*|banner|pixel|maps?|chat|video|player|consent|share)(?![a-z])"
    r"|doubleclick|googlesyndication|googletag|aswift|captcha|youtube|vimeo|facebook|twitter|disqus"
    r"|flash|\.(?:swf|mp[34]|svg|png|jpe?g|gif)\b|(?:image|audio)/"
)


def may_hold_content(frame: LexborNode) -> bool:
    """Tell whether a frame shows something, and is not an advertisement, a video, a map or a tracker."""
    source = attribute(frame, "src") or attribute(frame, "data")
    if not attribute(frame, "srcdoc") and (not source or source.startswith(("about:", "javascript:"))):
        return False
    sizes = (name for name in ("width", "height") if not attribute(frame, name).endswith("%"))
    if any(integer_attribute(frame, name, _MIN_FRAME_PIXELS) < _MIN_FRAME_PIXELS for name in sizes):
        return False
    names = [_describe(frame), attribute(frame, "name").lower(), attribute(frame, "title").lower()]
    wrapper: LexborNode | None = frame
    for _ in range(_MAX_WRAPPERS):
        if wrapper is not None and wrapper.is_element_node and wrapper.tag != "body":
            names, wrapper = [*names, *id_and_classes(wrapper)], wrapper.parent
    return holds_document(frame) or not _ACCESSORY.search(" ".join(names))


def holds_document(frame: LexborNode) -> bool:
    """Tell whether a frame shows a PDF or an office document, or is a part of a frameset."""
    return frame.tag == "frame" or _DOCUMENT.search(_describe(frame)) is not None


def is_labelled_drawing(svg: LexborNode) -> bool:
    """Tell whether an inline SVG has the many labels of a chart, which a logo or an icon does not."""
    return len(svg.css("text, foreignObject")) >= _MIN_CHART_LABELS


def _describe(frame: LexborNode) -> str:
    return " ".join(attribute(frame, name)[:_MAX_ADDRESS_CHARS].lower() for name in ("src", "data", "type"))
