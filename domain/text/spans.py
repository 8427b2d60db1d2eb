"""A span of a text, given by its offsets."""

from typing import NamedTuple


class Span(NamedTuple):
    """The offsets of `text[start:end]`, in Unicode code points."""

    start: int
    end: int


def trimmed(text: str, span: Span) -> Span:
    """Return the span without the white space at its ends. The span must not be blank."""
    piece = text[span.start : span.end]
    return Span(span.end - len(piece.lstrip()), span.start + len(piece.rstrip()))
