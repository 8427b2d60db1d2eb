"""Batches the reads of resolvers. Nothing is cached, so a long-lived subscription never sees a stale row."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable
from typing import Any, TypeVar
from uuid import UUID

from strawberry.dataloader import DataLoader
from tortoise.expressions import Q
from tortoise.models import Model

from storage.models import Derived, Document, Embedding, Record
from storage.queries.paging import Listing, Order

Row = TypeVar("Row", bound=Model)
RecordRow = TypeVar("RecordRow", bound=Record)
Made = TypeVar("Made")
Fetch = Callable[[Any, Collection[Any]], Awaitable[dict[Any, Any]]]

# Each document adds a condition, and SQLite refuses an expression that is over 1,000 deep.
_MAX_DOCUMENTS_PER_STATEMENT = 100


class Loaders:
    """One request's data loaders. Concurrent reads of the same kind share one SQL statement."""

    def __init__(self) -> None:
        self._by_id = _loader(_rows_by_id)
        self._lists = _loader(Listing.rows)
        self._counts = _loader(Listing.counts)
        self._embeddings = _loader(_embeddings_by_text)
        self._computed = _loader(_each_once)
        self._pages = _loader(_rows_by_page)
        self.whole_document_lock = asyncio.Lock()
        """Held by resolvers that load a whole document, so that a request has only one in memory at once."""

    async def find(self, model: type[Row], id_: UUID | None) -> Row | None:
        """Return the row with this id, or None if it does not exist or the caller may not see it."""
        row: Row | None = await self._by_id.load((model, id_)) if id_ else None
        return row

    async def get(self, model: type[Row], id_: UUID) -> Row:
        """Return a row that another row refers to. Raise `LookupError` if it is gone."""
        if row := await self.find(model, id_):
            return row
        raise LookupError(f"{model.__name__} {id_} is gone")

    async def get_many(self, model: type[Row], ids: Iterable[UUID]) -> list[Row]:
        """Return the rows with these ids, in order, leaving out any that has been purged."""
        return [row for row in await self._by_id.load_many((model, id_) for id_ in ids) if row]

    async def rows(self, listing: Listing, parent: UUID | str) -> list[Any]:
        """Return the rows that a `Listing` selects under one parent, such as one document's chunks."""
        rows: list[Any] = await self._lists.load((listing, parent))
        return rows

    async def count(self, listing: Listing, parent: UUID) -> int:
        """Count the rows that a `Listing` selects under one parent, on all pages together."""
        return int(await self._counts.load((listing, parent)))

    async def on_pages(self, model: type[Row], owner: Derived, numbers: Iterable[int]) -> list[Row]:
        """Return the rows for these page numbers from a table with one row per page, such as `Page`.

        The rows are those of the same document and generation as `owner`. A page with no row is left out.
        """
        keys = (((model, owner.generation), (owner.document_id, number)) for number in numbers)
        return [row for row in await self._pages.load_many(keys) if row]

    async def compute_once(self, make: Callable[[UUID, int], Awaitable[Made]], owner: Derived) -> Made:
        """Return `make(document_id, generation)` for the document and generation that `owner` belongs to.

        Resolvers that ask at the same time share one call. The result is not cached for later ones.
        """
        made: Made = await self._computed.load((make, (owner.document_id, owner.generation)))
        return made

    async def of_generation(self, model: type[Row], document_id: UUID, generation: int) -> Row | None:
        """Return a document's row from a table that has one row for each generation, or None."""
        listed = Listing(model, "document_id", (("generation", generation),), Order(("generation",)))
        return next(iter(await self.rows(listed, document_id)), None)

    async def record(self, model: type[RecordRow], document: Document) -> RecordRow | None:
        """Return the document's current record, such as its `Patent` row.

        Return None if `model` is for another kind of document, or the text has not been read yet.
        """
        if document.kind is not model.document_kind:
            return None
        return await self.of_generation(model, document.id, document.generation)

    async def embedding(self, model: str, document_id: UUID, text_hash: str) -> Embedding | None:
        """Return the embedding that the named embedding model made of one of a document's texts, or None."""
        row: Embedding | None = await self._embeddings.load((model, (document_id, text_hash)))
        return row


def _loader(fetch: Fetch) -> DataLoader[tuple[Any, Any], Any]:
    """Build a `DataLoader` with no cache, whose keys are pairs of a group (such as a model) and an id.

    For each batch of keys, `fetch(group, ids)` is called once per group, and returns the values by id.
    """

    async def load(keys: list[tuple[Any, Any]]) -> list[Any]:
        wanted = defaultdict(set)
        for group, id_ in keys:
            wanted[group].add(id_)
        found = {group: await fetch(group, ids) for group, ids in wanted.items()}
        return [found[group].get(id_) for group, id_ in keys]

    return DataLoader(load, cache=False)


async def _each_once(
    make: Callable[..., Awaitable[Any]], keys: Collection[tuple[Any, ...]]
) -> dict[Any, Any]:
    """Call `make` once for each key, one call at a time."""
    return {key: await make(*key) for key in keys}


async def _rows_by_id(model: type[Model], ids: Collection[UUID]) -> dict[UUID, Any]:
    return {row.pk: row for row in await model.filter(id__in=ids)}


async def _embeddings_by_text(
    model: str, keys: Collection[tuple[UUID, str]]
) -> dict[tuple[UUID, str], Embedding]:
    documents, hashes = map(set, zip(*keys, strict=True))
    rows = await Embedding.filter(model=model, document_id__in=documents, text_hash__in=hashes)
    return {(row.document_id, row.text_hash): row for row in rows}


async def _rows_by_page(
    group: tuple[Any, int], keys: Collection[tuple[UUID, int]]
) -> dict[tuple[UUID, int], Any]:
    """Load one table's rows for one generation, keyed by document id and page number."""
    model, generation = group
    numbers = defaultdict(list)
    for document_id, number in keys:
        numbers[document_id].append(number)
    wanted = [Q(document_id=id_, number__in=each) for id_, each in numbers.items()]
    rows = []
    for start in range(0, len(wanted), _MAX_DOCUMENTS_PER_STATEMENT):
        batch = Q(*wanted[start : start + _MAX_DOCUMENTS_PER_STATEMENT], join_type=Q.OR)
        rows += await model.filter(batch, generation=generation)
    return {(row.document_id, row.number): row for row in rows}
