"""Moves the lines, pages, blocks and doubts of a text as read to their places in the corrected text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from domain.documents.cells import Table
from domain.documents.citations import CiteMap, NamedParts
from domain.documents.citations.doubts import DoubtedWord
from domain.documents.content import DocumentText, PageSpan
from domain.text.edits import Edits
from domain.text.spans import Span

Layout = TypeVar("Layout", DocumentText, CiteMap)

_WORD = re.compile(r"\S+")


def corrected_document(read: DocumentText, edits: Edits) -> DocumentText:
    """Return a document with its text corrected. It has no doubts, which its cite map keeps instead."""
    return replace(_moved(replace(read, doubts=()), edits), text=edits.apply(read.text)) if edits else read


def corrected_cite_map(read: CiteMap, edits: Edits, named: NamedParts) -> CiteMap:
    """Return the cite map of a corrected text, given that of the text as read.

    It always starts from the map as read, so that undoing a correction restores every line exactly.
    """
    changes = tuple(each for each in edits if each.before != each.after)
    return replace(_moved(read, edits) if edits else read, named=named, edits=changes)


def page_extents(pages: Sequence[PageSpan]) -> dict[int, Span]:
    """Return the span from the start to the end of each page's text, by page number."""
    # A page's footnotes may follow the end of a paragraph that runs on to the next page.
    starts = {span.page: span.start for span in reversed(pages)}
    return {span.page: Span(starts[span.page], span.end) for span in pages}


def placement_columns(as_read: Span | None, edits: Edits) -> dict[str, Any]:
    """Return a page's span in the corrected text, and the edits that lead there from its span as read."""
    if as_read is None:
        return {"start": None, "end": None, "shift": 0, "edits": None}
    own = edits.around(*as_read)
    changes = [list(each) for each in own if each.before != each.after]
    return {**own.span(*as_read)._asdict(), "shift": own.shift, "edits": changes or None}


def _moved(layout: Layout, edits: Edits) -> Layout:
    """Move every field that is a tuple of spans. They are found by their shape, so that none is missed."""
    values = {each.name: getattr(layout, each.name) for each in fields(layout)}
    moved: dict[str, Any] = {
        name: tuple(_unsettled(spans, edits) if name == "doubts" else (_move(it, edits) for it in spans))
        for name, spans in values.items()
        if isinstance(spans, tuple) and spans and hasattr(spans[0], "end")
    }
    return replace(layout, **moved)


def _move(span: Any, edits: Edits) -> Any:
    if isinstance(span, Table):
        own = edits.around(span.start, span.end)
        within = Edits(each._replace(start=each.start - span.start) for each in own)
        return Table(within.apply(span.text), span.start + own.shift, span.shape)
    start, end = edits.span(span.start, span.end)
    if (start, end) == (span.start, span.end):
        return span
    if hasattr(span, "_replace"):
        return span._replace(start=start, end=end)
    return replace(span, start=start, end=end)


def _unsettled(doubts: Sequence[DoubtedWord], edits: Edits) -> Iterator[DoubtedWord]:
    """Yield the doubts that no edit covers, at their new offsets.

    A correction from an earlier reading may cover only some words of a doubt. The others stay in doubt.
    """

    def is_edited(doubt: DoubtedWord) -> bool:
        return any(
            it.start < doubt.end and doubt.start < it.end for it in edits.around(doubt.start, doubt.end)
        )

    for whole in doubts:
        parts = [whole]
        if is_edited(whole):
            found = _WORD.finditer(whole.text)
            words = (DoubtedWord(whole.start + it.start(), whole.start + it.end(), it[0]) for it in found)
            parts = [word for word in words if not is_edited(word)]
        for doubt in parts:
            shift = edits.shift_at(doubt.start)
            yield doubt._replace(start=doubt.start + shift, end=doubt.end + shift)
