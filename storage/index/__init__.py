"""The search index: a projection of the database, which is always the truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol
from uuid import UUID

from domain.documents.kinds import DocumentKind, SectionKind
from domain.errors import Unavailable
from domain.search.matches import EVERYTHING, HitKind, Match, Scope
from domain.text.normalisation import content_hash

FEWEST_CANDIDATES = 100
"""From each of the two rankings, before they are fused."""


class DamagedIndex(Unavailable):
    """An edition that no waiting will mend. It has to be built again."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The search index is damaged ({cause}), and cannot be used until it is rebuilt.")
        self.cause = cause


class Edition(NamedTuple):
    """One index of one corpus. A new one is built beside the one in use."""

    corpus_id: UUID
    number: int


@dataclass(frozen=True, slots=True)
class Source:
    """What the index knows of a document."""

    id: UUID
    kind: DocumentKind | None = None
    filename: str | None = None
    content_type: str | None = None
    content_hash: str | None = None
    source_url: str | None = None
    upload_date: datetime | None = None


class Span(NamedTuple):
    chunk_index: int
    start_position: int
    end_position: int


@dataclass(frozen=True, slots=True)
class Entry:
    """A chunk or an image, as it is searched. `vectors` is float32, one row for each window of the text."""

    id: UUID
    text: str
    span: Span | None = None
    """A figure has none."""
    model: str | None = None
    dimensions: int = 0
    vectors: bytes | None = None
    sections: tuple[SectionKind, ...] = ()
    """Those of a patent that it touches."""

    @property
    def hit_kind(self) -> HitKind:
        return HitKind.PASSAGE if self.span else HitKind.FIGURE

    @property
    def stamp(self) -> str:
        """Equal for entries that would be indexed alike."""
        return f"{content_hash(self.text)} {self.model or ''} {','.join(self.sections)}"


def text_hash_in(stamp: str) -> str:
    return stamp.partition(" ")[0]


@dataclass(frozen=True, slots=True)
class Question:
    """With no vector, only keywords are matched."""

    text: str
    vector: bytes | None = None
    scope: Scope = EVERYTHING


@dataclass(frozen=True, slots=True)
class Counts:
    added: int
    removed: int


class SearchIndex(Protocol):
    """Every method raises `Unavailable` while the index is down. An edition that does not exist is empty."""

    async def put(self, edition: Edition, source: Source, entries: Sequence[Entry], revision: int) -> Counts:
        """Makes these a document's only entries, unless it was put at a later revision of the corpus."""

    async def stamps(self, edition: Edition, document_id: UUID) -> dict[UUID, str]:
        """The stamp of each entry that is held for a document."""

    async def document_ids(self, edition: Edition) -> set[UUID]:
        """The documents that have been put, even with no entries."""

    async def search(self, edition: Edition, question: Question, limit: int) -> list[Match]:
        """Best first."""

    async def drop_before(self, edition: Edition) -> None:
        """Deletes the corpus's earlier editions, files and all."""

    async def examine(self, edition: Edition, *, thoroughly: bool = False) -> None:
        """Raise `DamagedIndex` if the edition is damaged. `thoroughly` reads all of it."""

    async def check(self) -> None: ...

    async def close(self) -> None: ...
