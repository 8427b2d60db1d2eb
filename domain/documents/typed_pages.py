"""A page that no engine could read, as a person has typed it."""

from dataclasses import replace

from domain.documents.content import Box, Line, PageKind, PageReading, ReadMethod

_TOP, _DEPTH, _PITCH = 0.2, 0.6, 0.018


def typed(page: PageReading, text: str) -> PageReading:
    """The boxes only give the lines an order and keep them clear of the margins. They are never shown."""
    rows = text.splitlines()
    pitch = min(_DEPTH / len(rows), _PITCH)
    lines = (
        Line(" ".join(row.split()), Box(0.15, _TOP + at * pitch, 0.85, _TOP + (at + 0.8) * pitch), 1.0)
        for at, row in enumerate(rows)
        if row.strip()
    )
    return replace(page, kind=PageKind.TEXT, method=ReadMethod.PERSON, lines=tuple(lines), problem=None)
