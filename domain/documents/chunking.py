"""Cuts a text into passages of 500 to 2000 characters, at the best break there is."""

import re

from domain.text.spans import Span

SHORTEST = 500
LONGEST = 2000
_AIM = 1000

# Best first: a paragraph, a sentence, a clause or line, a word. Each matches the gap that is left out.
_BREAKS = (
    re.compile(r"\n\n\s*"),
    re.compile(r"(?<=[a-z0-9)”\"][.?!])\s+(?=[A-Z\[“\"])|(?<=[。！？])\s*"),
    re.compile(r"(?<=[;:；])\s+|\n\s*"),
    re.compile(r"\s+"),
)


def chunk(text: str) -> list[Span]:
    """Spans in order, with only white space between them. Only a text under 500 gives a shorter one."""
    spans = []
    start = 0
    while len(text) - start > LONGEST:
        end, resume = _next_break(text, start)
        spans.append(Span(start, end))
        start = resume
    if start < len(text):
        spans.append(Span(start, len(text)))
    return spans


def _next_break(text: str, start: int) -> tuple[int, int]:
    """Where this chunk ends and the next starts, leaving enough text for a last chunk."""
    latest = min(start + LONGEST, len(text) - SHORTEST)
    for pattern in _BREAKS:
        gaps = [gap.span() for gap in pattern.finditer(text, start + SHORTEST, latest)]
        if gaps:
            return min(gaps, key=lambda gap: abs(gap[0] - start - _AIM))
    return start + _AIM, start + _AIM
