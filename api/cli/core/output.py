"""Prints to the terminal, and saves output files.

Rich's markup is off, so that brackets in a file's name or text are printed as they are.
"""

import asyncio
import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from domain.documents.citations import Place
from domain.errors import ErrorCode, Refusal
from storage.files.atomic import pending_file
from storage.files.disk import disk_fault
from storage.models import Document

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_STATE_COLOURS = {"READY": "green", "PARTIALLY_PROCESSED": "yellow", "BLOCKED": "yellow", "FAILED": "red"}


def say(text: str | Text = "", style: str | None = None) -> None:
    """Print a line to standard output.

    Wrapping is left to the terminal, so that a long link or quotation can be copied in one piece.
    """
    out.print(text, style=style, soft_wrap=True)


def notice(text: str) -> None:
    """Print a warning or an error to standard error."""
    err.print(text, style="yellow", soft_wrap=True)


def coloured_state(name: str) -> Text:
    """Return a state's name, in its colour if it has one."""
    return Text(name, _STATE_COLOURS.get(name, ""))


def cite_line(document: Document, place: Place) -> str:
    """Return the cite of a place in a document, followed by each confidentiality legend in brackets."""
    return document.source.cite(place) + "".join(f" [{legend}]" for legend in place.legends)


async def save(path: Path, content: bytes) -> None:
    """Write an output file atomically, and refuse if the path cannot be written."""
    try:
        await asyncio.to_thread(_write_atomically, path, content)
    except OSError as error:
        if disk_fault(error):
            raise
        raise Refusal(ErrorCode.INVALID, f"{path} cannot be written: {error.strerror}.") from error


def _write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step and keep its mode, so that a failed write leaves the old file intact."""
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        path.write_bytes(content)
        return
    target = path.resolve()
    with pending_file(target, 0o666) as pending:
        if target.exists():
            os.fchmod(pending.file.fileno(), stat.S_IMODE(target.stat().st_mode))
        pending.file.write(content)
        pending.publish()


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Return a number with its noun in the singular or plural, such as "1,200 pages"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows as a table on standard output. None prints as an empty cell."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(
            *(cell if isinstance(cell, Text) else Text("" if cell is None else str(cell)) for cell in row)
        )
    # A pipe has no width, and folded cells would defeat grep.
    (out if out.is_terminal else Console(width=1000, highlight=False)).print(grid)
