"""The search index. It is derived from the database, and can always be rebuilt from it.

Start here, with the `SearchIndex` interface and its values. `embedded` implements it in SQLite files, and
`weaviate`, with `weaviate_schema`, on a Weaviate server. Both get their keywords from `terms`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Protocol
from uuid import UUID

from domain.documents.kinds import DocumentKind, SectionKind
from domain.errors import Unavailable
from domain.search.matches import EVERYTHING, HitKind, IndexMatch, Scope
from domain.text.normalisation import content_hash

MIN_CANDIDATES = 100
"""The fewest candidates to take from each of the keyword and vector rankings, before fusing them."""


class DamagedIndex(Unavailable):
    """The error for a corrupt search index. Retrying will not help: the index must be rebuilt."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The search index is damaged ({cause}), and cannot be used until it is rebuilt.")
        self.cause = cause


class Edition(NamedTuple):
    """One build of a corpus's index. A new edition is built beside the one in use."""

    corpus_id: UUID
    number: int


@dataclass(frozen=True, slots=True)
class IndexedDocument:
    """The facts about a document that are indexed with its entries."""

    id: UUID
    kind: DocumentKind | None = None
    filename: str | None = None
    content_type: str | None = None
    content_hash: str | None = None
    source_url: str | None = None
    upload_date: datetime | None = None


class Span(NamedTuple):
    """A chunk's number in its document, and its offsets in the document's text."""

    chunk_index: int
    start_position: int
    end_position: int


@dataclass(frozen=True, slots=True)
class Entry:
    """A chunk or an image, in the form in which it is indexed."""

    id: UUID
    text: str
    span: Span | None = None
    """The chunk's position, or None for an image."""
    model: str | None = None
    dimensions: int = 0
    vectors: bytes | None = None
    """The text's embedding, as little-endian float32 values.

    A long text is embedded in several pieces (windows), and has one vector for each.
    """
    sections: tuple[SectionKind, ...] = ()
    """The sections of a patent that the chunk overlaps."""
    other_readings: str = ""
    """What else the chunk's words in doubt may say, separated by spaces."""

    @property
    def keywords(self) -> str:
        """The text by whose words the entry is found."""
        return f"{self.text}\n{self.other_readings}" if self.other_readings else self.text

    @property
    def hit_kind(self) -> HitKind:
        return HitKind.PASSAGE if self.span else HitKind.FIGURE

    @property
    def stamp(self) -> str:
        """A fingerprint of the entry's text, embedding model, sections and other readings.

        An entry is written to the index again only if this differs from the stamp that is stored there.
        """
        stamp = f"{content_hash(self.text)} {self.model or ''} {','.join(self.sections)}"
        return f"{stamp}\n{self.other_readings}" if self.other_readings else stamp


def with_stamp(match: IndexMatch, stamp: str) -> IndexMatch:
    """Return a match with what its entry's stamp says: the hash of its text, and its other readings."""
    return replace(match, text_hash=stamp.partition(" ")[0], other_readings=stamp.partition("\n")[2])


@dataclass(frozen=True, slots=True)
class IndexQuery:
    """A query to the index. Without a vector, only keywords are matched."""

    text: str
    vector: bytes | None = None
    scope: Scope = EVERYTHING


@dataclass(frozen=True, slots=True)
class Counts:
    """The number of entries that `SearchIndex.put` added and removed. A replaced entry counts as both."""

    added: int
    removed: int


class SearchIndex(Protocol):
    """A keyword and vector index of each corpus's chunks and images.

    Every method raises `Unavailable` while the index is down. An edition that does not exist counts as empty.
    """

    async def put(
        self, edition: Edition, source: IndexedDocument, entries: Sequence[Entry], revision: int
    ) -> Counts:
        """Replace all of a document's entries in the index with `entries`.

        `revision` is the corpus's change counter, `Corpus.revision`. If the document has already been indexed
        at a higher value, this call is out of date and does nothing.
        """

    async def stamps(self, edition: Edition, document_id: UUID) -> dict[UUID, str]:
        """Return the stored fingerprint (`Entry.stamp`) of each of a document's entries, by entry id."""

    async def document_ids(self, edition: Edition) -> set[UUID]:
        """Return the ids of all the documents that this edition of the index has a record of.

        A document that was indexed with an empty list of entries is included.
        """

    async def search(self, edition: Edition, question: IndexQuery, limit: int) -> list[IndexMatch]:
        """Return up to `limit` matches, best first, from the fused keyword and vector rankings."""

    async def drop_before(self, edition: Edition) -> None:
        """Delete the corpus's editions that are older than this one, with their files."""

    async def examine(self, edition: Edition, *, thoroughly: bool = False) -> None:
        """Raise `DamagedIndex` if the edition is corrupt. The check is quick, unless `thoroughly` is set."""

    async def check(self) -> None:
        """Raise `Unavailable` if the index cannot be used."""

    async def close(self) -> None: ...
