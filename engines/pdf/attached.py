"""The data types for the files that are embedded in a PDF."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file that is embedded in a PDF. It has either a `path` or a `problem`."""

    name: str
    """The file's name, safe to display."""
    path: Path | None = None
    size: int = 0
    page: int | None = None
    """The page that the file is attached to, if any."""
    problem: str | None = None
    """The reason why the file was not extracted, worded to follow its name: "is damaged"."""


@dataclass(frozen=True, slots=True)
class Attachments:
    files: tuple[Attachment, ...] = ()
    is_portfolio: bool = False
    """Whether the PDF is only a cover for its files."""
    left_out: int = 0
    """The number of files past the limit on their count, which are not in `files`."""
