"""What a file holds besides its text: annotations, hidden text, redactions, and content that was not read."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

READER_VERSION = 3
"""The version of the readers. Raise it when stored documents should be read again, and say why below."""
OLDER_READER_WARNING = (
    "Read by an older reader, so misread words are not marked. The text may also include hidden words and "
    "comments, and may lack form values, table cells and embedded files."
)
UNREAD_FILE = "An embedded file was not read:"
"""The opening of a notice, which goes on with the file's name and the cause."""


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


def describe_unread(notices: Sequence[tuple[int | None, str]]) -> str:
    """Return the question that is put to a person about unread content, given each notice's page and message.

    It lists every notice, since a decision to ignore them stands only while the question stays the same.
    """
    lines = (f"Page {page}: {message}" if page else message for page, message in notices)
    return "\n".join(["Part of this document was not read. Ignore it to use the rest.", *lines])
