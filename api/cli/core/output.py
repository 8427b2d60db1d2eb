"""The terminal. Markup is off, so that a file's name or text is only ever printed."""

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

_COLOURS = {"READY": "green", "PARTIALLY_PROCESSED": "yellow", "BLOCKED": "yellow", "FAILED": "red"}


def say(text: str | Text = "", style: str | None = None) -> None:
    """The terminal wraps it, so that links, commands and quotations can be copied whole."""
    out.print(text, style=style, soft_wrap=True)


def notice(text: str) -> None:
    err.print(text, style="yellow", soft_wrap=True)


def state(name: str) -> Text:
    return Text(name, _COLOURS.get(name, ""))


def cite_line(document: Document, place: Place) -> str:
    """A confidentiality legend follows every excerpt."""
    return document.source.cite(place) + "".join(f" [{legend}]" for legend in place.legends)


async def save(path: Path, content: bytes) -> None:
    try:
        await asyncio.to_thread(_replace, path, content)
    except OSError as error:
        if disk_fault(error):
            raise
        raise Refusal(ErrorCode.INVALID, f"{path} cannot be written: {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a failure spares an earlier file of that name."""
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
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(
            *(cell if isinstance(cell, Text) else Text("" if cell is None else str(cell)) for cell in row)
        )
    # A pipe has no width, and folded cells would defeat grep.
    (out if out.is_terminal else Console(width=1000, highlight=False)).print(grid)
