"""What a kind of document registers, so that its record is read and stored. The list is in `actors.kinds`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from domain.documents.kinds import RecordReader
from storage.ledger.change import Change
from storage.models import Document, Record, Text

Found = TypeVar("Found")


@dataclass(frozen=True)
class RecordKind(Generic[Found]):
    """How the record of one kind of document is read and stored."""

    model: type[Record]
    """Its `document_kind` says which kind this is."""
    read: RecordReader[Found]
    """A pure function in `domain`. It runs in a subprocess, so it and its result must be picklable."""
    store: Callable[[Change, Document, Text, Found], Awaitable[None]]
    """Writes what `read` found, as rows of the document's current generation."""
