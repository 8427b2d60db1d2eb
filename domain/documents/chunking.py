"""Splits a text into chunks of 500 to 2,000 characters, at the most natural breaks."""

import re

from domain.text.spans import Span

MIN_CHUNK_LENGTH = 500
MAX_CHUNK_LENGTH = 2000
_TARGET_CHUNK_LENGTH = 1000

# Best first: a paragraph, a sentence, a clause or line, a word. Each matches the gap that is left out.
_BREAKS = (
    re.compile(r"\n\n\s*"),
    re.compile(r"(?<=[a-z0-9)”\"][.?!])\s+(?=[A-Z\[“\"])|(?<=[。！？])\s*"),
    re.compile(r"(?<=[;:；])\s+|\n\s*"),
    re.compile(r"\s+"),
)


def split_into_chunks(text: str) -> list[Span]:
    """Split a text into chunks, and return their spans in order, with only white space between them.

    A chunk is shorter than `MIN_CHUNK_LENGTH` only if the whole text is.
    """
    spans = []
    start = 0
    while len(text) - start > MAX_CHUNK_LENGTH:
        end, resume = _next_break(text, start)
        spans.append(Span(start, end))
        start = resume
    if start < len(text):
        spans.append(Span(start, len(text)))
    return spans


def _next_break(text: str, start: int) -> tuple[int, int]:
    """Return the offsets at which the chunk that starts at `start` ends and the next chunk begins.

    The break leaves at least `MIN_CHUNK_LENGTH` characters after it, so that the last chunk is not too short.
    """
    latest = min(start + MAX_CHUNK_LENGTH, len(text) - MIN_CHUNK_LENGTH)
    for pattern in _BREAKS:
        gaps = [gap.span() for gap in pattern.finditer(text, start + MIN_CHUNK_LENGTH, latest)]
        if gaps:
            return min(gaps, key=lambda gap: abs(gap[0] - start - _TARGET_CHUNK_LENGTH))
    return start + _TARGET_CHUNK_LENGTH, start + _TARGET_CHUNK_LENGTH
