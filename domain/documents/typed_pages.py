"""Builds a page's reading from text that a person typed in, for a page that no engine could read."""

from dataclasses import replace

from domain.documents.content import Box, Line, PageKind, PageReading, ReadMethod

# The layout of the typed lines, in fractions of the page's height.
_TEXT_TOP = 0.2
_MAX_TEXT_HEIGHT = 0.6
_MAX_LINE_PITCH = 0.018


def with_typed_text(page: PageReading, text: str) -> PageReading:
    """Return a copy of the page with the typed text as its lines, and with its `problem` cleared.

    The lines get made-up boxes, which are never shown. The boxes only keep the lines in order and out of the
    page's margins.
    """
    rows = text.splitlines()
    pitch = min(_MAX_TEXT_HEIGHT / len(rows), _MAX_LINE_PITCH)
    lines = (
        Line(
            " ".join(row.split()),
            Box(0.15, _TEXT_TOP + at * pitch, 0.85, _TEXT_TOP + (at + 0.8) * pitch),
            1.0,
        )
        for at, row in enumerate(rows)
        if row.strip()
    )
    return replace(page, kind=PageKind.TEXT, method=ReadMethod.PERSON, lines=tuple(lines), problem=None)
