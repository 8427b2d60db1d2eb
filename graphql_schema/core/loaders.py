"""Batched reads. Nothing is cached, so a subscription that lasts for days never sees a stale row."""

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

# Each adds a condition, and SQLite refuses an expression that is over 1,000 deep.
_DOCUMENTS_IN_STATEMENT = 100


class Loaders:
    def __init__(self) -> None:
        self._by_id = _loader(_rows_by_id)
        self._lists = _loader(Listing.rows)
        self._counts = _loader(Listing.counts)
        self._embeddings = _loader(_embeddings_by_text)
        self._shared = _loader(_each_once)
        self._pages = _loader(_rows_by_page)
        self.one_at_a_time = asyncio.Lock()
        """Held while a whole document is in memory for a short answer, which a batch would multiply."""

    async def find(self, model: type[Row], id_: UUID | None) -> Row | None:
        """None also for a row that is behind the wall."""
        row: Row | None = await self._by_id.load((model, id_)) if id_ else None
        return row

    async def get(self, model: type[Row], id_: UUID) -> Row:
        """A row that another row refers to."""
        if row := await self.find(model, id_):
            return row
        raise LookupError(f"{model.__name__} {id_} is gone")

    async def get_many(self, model: type[Row], ids: Iterable[UUID]) -> list[Row]:
        return await self._by_id.load_many((model, id_) for id_ in ids)

    async def rows(self, listing: Listing, parent: UUID) -> list[Any]:
        rows: list[Any] = await self._lists.load((listing, parent))
        return rows

    async def count(self, listing: Listing, parent: UUID) -> int:
        return int(await self._counts.load((listing, parent)))

    async def on_pages(self, model: type[Row], owner: Derived, numbers: Iterable[int]) -> list[Row]:
        """From a table with a row for each page: those that exist for these pages of the owner's document."""
        keys = (((model, owner.generation), (owner.document_id, number)) for number in numbers)
        return [row for row in await self._pages.load_many(keys) if row]

    async def shared(self, make: Callable[[UUID, int], Awaitable[Made]], owner: Derived) -> Made:
        """Something costly that is made from one reading of a document, once for all who ask together."""
        made: Made = await self._shared.load((make, (owner.document_id, owner.generation)))
        return made

    async def of_generation(self, model: type[Row], document_id: UUID, generation: int) -> Row | None:
        """From a table with one row for each reading of a document."""
        listed = Listing(model, "document_id", (("generation", generation),), Order(("generation",)))
        return next(iter(await self.rows(listed, document_id)), None)

    async def record(self, model: type[RecordRow], document: Document) -> RecordRow | None:
        """Return the document's current record, if it is of this model's kind and its text has been read."""
        if document.kind is not model.document_kind:
            return None
        return await self.of_generation(model, document.id, document.generation)

    async def embedding(self, model: str, document_id: UUID, text_hash: str) -> Embedding | None:
        row: Embedding | None = await self._embeddings.load((model, (document_id, text_hash)))
        return row


def _loader(fetch: Fetch) -> DataLoader[tuple[Any, Any], Any]:
    """Keys are (what, id), and one statement serves each distinct `what`."""

    async def load(keys: list[tuple[Any, Any]]) -> list[Any]:
        wanted = defaultdict(set)
        for what, id_ in keys:
            wanted[what].add(id_)
        found = {what: await fetch(what, ids) for what, ids in wanted.items()}
        return [found[what].get(id_) for what, id_ in keys]

    return DataLoader(load, cache=False)


async def _each_once(
    make: Callable[..., Awaitable[Any]], keys: Collection[tuple[Any, ...]]
) -> dict[Any, Any]:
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
    what: tuple[Any, int], keys: Collection[tuple[UUID, int]]
) -> dict[tuple[UUID, int], Any]:
    model, generation = what
    numbers = defaultdict(list)
    for document_id, number in keys:
        numbers[document_id].append(number)
    wanted = [Q(document_id=id_, number__in=each) for id_, each in numbers.items()]
    rows = []
    for start in range(0, len(wanted), _DOCUMENTS_IN_STATEMENT):
        some = Q(*wanted[start : start + _DOCUMENTS_IN_STATEMENT], join_type=Q.OR)
        rows += await model.filter(some, generation=generation)
    return {(row.document_id, row.number): row for row in rows}
