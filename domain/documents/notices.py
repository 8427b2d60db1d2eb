"""What a file holds besides its text: annotations, hidden text, redactions, and content that was not read."""

from dataclasses import dataclass
from enum import StrEnum


class NoticeKind(StrEnum):
    HIDDEN_TEXT = "HIDDEN_TEXT"
    """Words that are in the file but cannot be seen on the page. They are left out of the text."""
    REDACTION = "REDACTION"
    UNREAD = "UNREAD"
    """Content that was not read, such as a chart. A person must decide whether to go without it."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A reader's report of something that is not in the text.

    `message` is a sentence for users. It never quotes hidden or redacted words, and does not name the page.
    """

    kind: NoticeKind
    message: str
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Annotation:
    """A comment that someone added to a document. It is kept apart from the text, and is never evidence."""

    text: str
    author: str | None = None
    page: int | None = None
    about: str | None = None
    """The visible words of the document that the comment is attached to, if any."""
