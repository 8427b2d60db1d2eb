"""The search index: a projection of the database, which is always the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from domain.search import Match
from domain.text import content_hash


@dataclass(frozen=True, slots=True)
class Entry:
    """A chunk or an image, as it is searched. `vectors` is float32, one row for each window of the text."""

    id: UUID
    text: str
    model: str | None = None
    vectors: bytes | None = None

    @property
    def stamp(self) -> str:
        """Equal for entries that would be indexed alike."""
        return f"{content_hash(self.text)} {self.model or ''}"


@dataclass(frozen=True, slots=True)
class Question:
    """With no vector, only keywords are matched."""

    text: str
    model: str | None = None
    vector: bytes | None = None


@dataclass(frozen=True, slots=True)
class Counts:
    added: int
    removed: int


class SearchIndex(Protocol):
    async def put(
        self, corpus_id: UUID, document_id: UUID, entries: Sequence[Entry], revision: int
    ) -> Counts:
        """Makes these a document's only entries, unless it was put at a later revision of the corpus."""

    async def stamps(self, corpus_id: UUID, document_id: UUID) -> dict[UUID, str]:
        """The stamp of each entry that is held for a document."""

    async def document_ids(self, corpus_id: UUID) -> set[UUID]:
        """The documents that have been put, even with no entries."""

    async def compact(self, corpus_id: UUID) -> None:
        """Leaves nothing of removed entries in the index's files."""

    async def search(self, corpus_id: UUID, question: Question, limit: int) -> list[Match]:
        """Best first."""
