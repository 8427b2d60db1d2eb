"""What a page's reading says about the things that are not its text: notices, comments and watermarks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from domain.documents.content import REDACTION_MARK, PageReading
from domain.documents.notices import Annotation, Notice, NoticeKind
from engines.layout.boxes import as_boxes, centred_in
from engines.pdf.visibility.annotations import Additions
from engines.pdf.visibility.drawn_text import skeleton

_MAX_ABOUT_CHARS = 1000
_MIN_SECRET_LETTERS = 3
_DROPPED_COMMENT = "A comment is left out, because it may hold words that cannot be seen on the page."


def with_hidden_text_notice(reading: PageReading, count: int) -> PageReading:
    if count == 1:
        message = "1 word is in the file but cannot be seen on the page. It is left out of the text."
    else:
        message = (
            f"{count} words are in the file but cannot be seen on the page. They are left out of the text."
        )
    return _with_notice(reading, NoticeKind.HIDDEN_TEXT, message) if count else reading


def with_redaction_notice(reading: PageReading, count: int) -> PageReading:
    message = "1 passage is redacted." if count == 1 else f"{count} passages are redacted."
    return _with_notice(reading, NoticeKind.REDACTION, message) if count else reading


def _with_notice(reading: PageReading, kind: NoticeKind, message: str) -> PageReading:
    """Add a notice, unless the reading already has one of its kind."""
    if any(notice.kind is kind for notice in reading.notices):
        return reading
    return replace(reading, notices=(*reading.notices, Notice(kind, message, reading.number)))


def with_additions(reading: PageReading, additions: Additions, hidden_words: Sequence[str]) -> PageReading:
    """Add what a page's annotations say to its reading. A comment that may hold hidden words is dropped."""
    words = (
        [(line.text[w.start : w.end], w.box) for line in reading.lines for w in line.words]
        if additions.comments
        else []
    )
    boxes = as_boxes(box for _, box in words) * np.tile([reading.width, reading.height], 2)
    secrets = {skeleton(word) for word in hidden_words} - {skeleton(word) for word, _ in words}
    annotations = []
    for comment in additions.comments:
        said = set(map(skeleton, comment.text.split()))
        marked = np.any([centred_in(boxes, area) for area in comment.areas], axis=0)
        about = " ".join(words[n][0] for n in np.flatnonzero(marked))
        if all(len(word) < _MIN_SECRET_LETTERS for word in secrets & said) and not _copies_redaction(
            said, about
        ):
            annotations.append(
                Annotation(comment.text, comment.author, reading.number, about[:_MAX_ABOUT_CHARS] or None)
            )
    if additions.has_covered_words or len(annotations) < len(additions.comments):
        reading = _with_notice(reading, NoticeKind.HIDDEN_TEXT, _DROPPED_COMMENT)
    return replace(
        reading,
        margins=(*reading.margins, *additions.stamps),
        watermarks=tuple(dict.fromkeys((*reading.watermarks, *additions.watermarks))),
        annotations=tuple(annotations),
    )


def _copies_redaction(said: set[str], about: str) -> bool:
    """Return whether a comment may be a copy, made before a redaction, of the words that it is `about`.

    Viewers copy highlighted words into the comment, which stays when the words are removed from the page.
    `said` has the skeletons of the comment's words.
    """
    others = set(map(skeleton, about.replace(REDACTION_MARK, " ").split())) - {""}
    return REDACTION_MARK in about and 2 * len(others & said) >= len(others)
