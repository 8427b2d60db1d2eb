"""The comments that Word and Google Docs put at the end of a document which they save as a web page."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from domain.documents.notices import Annotation
from domain.text.normalisation import normalise
from engines.formats.html.nodes import attribute

_WORD_COMMENTS = "div.msocomtxt, div[style='mso-element:comment']"
_GOOGLE_LABELS = "div > p:first-child > a[id^=cmnt][href^='#cmnt_ref']"
_MARKS = "a.msocomanchor, a[href^='#_msocom_'], a[id^=cmnt_ref][href^='#cmnt']"
_LABEL = re.compile(r"\A\[[^\]\n]{1,20}\]\s*")
_AUTHOR = re.compile(r"mso-comment-author:\s*[\"']?([^\"';]+)")


class Comments(NamedTuple):
    """A page's comments, and the `mem_id` of each element that holds one or marks its place in the text."""

    annotations: list[Annotation]
    element_ids: frozenset[int]


def find_comments(page: LexborHTMLParser) -> Comments:
    found = page.css(_WORD_COMMENTS)
    found += (it.parent.parent for it in page.css(_GOOGLE_LABELS) if it.parent and it.parent.parent)
    holders = {it.mem_id: it for it in found}
    outermost = (it for it in holders.values() if not (it.parent and it.parent.mem_id in holders))
    annotations = [Annotation(text, _author_of(it)) for it in outermost if (text := _words_of(it))]
    return Comments(annotations, frozenset((*holders, *(it.mem_id for it in page.css(_MARKS)))))


def _words_of(comment: LexborNode) -> str:
    lines = (" ".join(it.text().split()) for it in comment.css("p") or [comment])
    return _LABEL.sub("", normalise("\n".join(lines)))


def _author_of(comment: LexborNode) -> str | None:
    named = comment.css_first("[style*=mso-comment-author]")
    match = _AUTHOR.search(attribute(named, "style")) if named else None
    return normalise(match[1]) if match else None
