"""Defines how a document kind's record is read and stored. The kinds are registered in `actors.kinds`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from domain.documents.citations import NamedParts
from domain.documents.kinds import RecordReader
from storage.ledger.change import Change
from storage.models import Document, Record, Text

Found = TypeVar("Found")


@dataclass(frozen=True)
class RecordKind(Generic[Found]):
    """The table and the functions that read and store the record of one kind of document."""

    model: type[Record]
    """The record's table. Its `document_kind` names the kind of document."""
    read: RecordReader[Found]
    """A pure function that extracts the record from the text.

    It runs in a subprocess, so both it and its result must be picklable.
    """
    store: Callable[[Change, Document, Text, Found], Awaitable[None]]
    """The function that saves what `read` found, as rows of the document's current generation."""
    named_parts: Callable[[Found], NamedParts] | None = None
    """A pure function that returns the parts of the text that are cited by name, such as an abstract."""
