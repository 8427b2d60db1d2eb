"""Fits what a document says about its figures to its corrected text."""

from collections.abc import Sequence
from dataclasses import replace

from domain.documents.content import Picture
from domain.figures.captions import find_caption
from domain.figures.discussion import Discussion, Quotation, SentenceSpan, find_discussions
from domain.figures.labels import find_figure_mentions
from domain.text.edits import Edits

# In characters: far enough from an edit to take in the whole of a mention such as "FIGS. 1A, 2 and 4-6".
_MENTION_REACH = 80


def changes_mentions(old: str, new: str, step: Edits) -> bool:
    """Return whether the edits that lead from `old` to `new` change which figures the text mentions."""

    def labels(text: str, edits: Edits) -> list[list[object]]:
        around = (text[max(it.start - _MENTION_REACH, 0) : it.end + _MENTION_REACH] for it in edits)
        return [[each.labels for each in find_figure_mentions(words)] for words in around]

    return labels(old, step) != labels(new, step.inverse())


def corrected_discussions(
    old: str,
    new: str,
    step: Edits,
    figures: Sequence[tuple[str | None, Discussion]],
    sentences: Sequence[SentenceSpan] | None,
) -> list[Discussion]:
    """Return each figure's discussion in the new text, given its label and its discussion in the old.

    Give the new text's `sentences` if the edits change its mentions. Then the passages are found again.
    """
    moved = [_moved(each, old, new, step) for _, each in figures]
    if sentences is None:
        return moved
    labelled = [(at, label) for at, (label, _) in enumerate(figures) if label]
    listed = find_discussions(old, (), [Picture(None, label=label) for _, label in labelled])
    # A caption that was an entry in the list of figures is looked up there again.
    pictures = [
        Picture(
            None, label=label, caption=None if entry.caption == figures[at][1].caption else moved[at].caption
        )
        for (at, label), entry in zip(labelled, listed, strict=True)
    ]
    for (at, _), found in zip(labelled, find_discussions(new, sentences, pictures), strict=True):
        stays_nearby = moved[at].nearby and not found.passages
        moved[at] = replace(moved[at], caption=found.caption) if stays_nearby else found
    return moved


def _moved(discussion: Discussion, old: str, new: str, step: Edits) -> Discussion:
    caption = discussion.caption
    # A caption that cannot be told from other words like it stays as it is.
    if len(places := find_caption(old, caption)) == 1 and step.around(*places[0]):
        caption = " ".join(new[slice(*step.span(*places[0]))].split()) or None
    spans = (step.span(each.start, each.end) for each in discussion.passages)
    passages = tuple(Quotation(start, end, new[start:end]) for start, end in spans)
    return replace(discussion, caption=caption, passages=passages)
