"""Finds a figure's caption in its document's text, and the words in doubt in what is said about a figure."""

import re
from collections.abc import Sequence

from domain.documents.citations import overlapping_spans
from domain.documents.citations.doubts import DoubtedWord
from domain.figures.discussion import Discussion
from domain.text.spans import Span

_WORD = re.compile(r"\S+")


def find_caption(text: str, caption: str | None) -> list[Span]:
    """Return the places that a caption may be from, in any spacing. One that stands alone is preferred."""
    if not (words := (caption or "").split()):
        return []
    found = [Span(*each.span()) for each in re.finditer(r"\s+".join(map(re.escape, words)), text)]
    alone = [
        it for it in found if not (text[it.start - 1 : it.start] + text[it.end : it.end + 1]).strip("\n")
    ]
    return alone or found


def doubts_in_figure_text(
    written: str, discussion: Discussion, text: str, doubts: Sequence[DoubtedWord]
) -> list[Span]:
    """Return the spans of the words in doubt in `written`, which repeats a figure's caption or passages.

    `text` and `doubts` are those of the figure's document.
    """
    sources = [*find_caption(text, discussion.caption), *(Span(*each[:2]) for each in discussion.passages)]
    found: set[Span] = set()
    for source in sources:
        if not overlapping_spans(doubts, *source):
            continue
        words = list(_WORD.finditer(text, *source))
        for copy in re.finditer(r"\s+".join(re.escape(word[0]) for word in words), written):
            pairs = zip(words, _WORD.finditer(written, *copy.span()), strict=True)
            found |= {Span(*its.span()) for word, its in pairs if overlapping_spans(doubts, *word.span())}
    return sorted(found)
