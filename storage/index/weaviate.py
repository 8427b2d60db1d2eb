"""The search index on a Weaviate server. Leadline supplies the vectors and the stemmed terms."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import UUID

import numpy as np
import weaviate
from weaviate.classes.data import DataObject
from weaviate.classes.init import Auth
from weaviate.classes.query import Filter, MetadataQuery, Sort
from weaviate.collections import CollectionAsync
from weaviate.exceptions import UnexpectedStatusCodeError

from domain.errors import Unavailable
from domain.search.matches import IndexMatch, Scope, fuse_rankings
from storage.index import MIN_CANDIDATES, Counts, Edition, Entry, IndexedDocument, IndexQuery, with_stamp
from storage.index.terms import stemmed, words_of_query, words_of_text
from storage.index.weaviate_schema import DOCUMENTS, ENTRIES, WINDOWS, as_object, ensure_collections, stamp_of

Tenant = CollectionAsync[Any, Any]

_BATCH_SIZE = 200
_PAGE_SIZE = 2000
# Weaviate's default limit on the results of one query.
_MAX_RESULTS = 10_000
_QUERY_TIMEOUT_SECONDS = 10
_INDEXING_TIMEOUT_SECONDS = 1800


class WeaviateIndex:
    """A `SearchIndex` that keeps each edition of each corpus in a Weaviate tenant of its own."""

    def __init__(self, url: str, store_id: str) -> None:
        """Set the server's URL, of the form `http://:key@host:8080?grpc_port=50051`. Do not connect yet."""
        self._url, self._store_id = url, store_id
        self._client: weaviate.WeaviateAsyncClient | None = None
        self._users: Counter[weaviate.WeaviateAsyncClient] = Counter()
        self._connecting = asyncio.Lock()

    async def put(
        self, edition: Edition, source: IndexedDocument, entries: Sequence[Entry], revision: int
    ) -> Counts:
        async with self._connected(_INDEXING_TIMEOUT_SECONDS) as client:
            index, documents = [
                await self._ensure_tenant(client, name, edition) for name in (ENTRIES, DOCUMENTS)
            ]
            known = await documents.query.fetch_object_by_id(source.id)
            if known and known.properties["revision"] > revision:
                return Counts(0, 0)
            indexed = {
                id_: (each["stamp"], each["source_stamp"])
                for id_, each in (await _indexed_stamps(index, source.id)).items()
            }
            wanted = {entry.id: (entry.stamp, stamp_of(source)) for entry in entries}
            gone = [id_ for id_, stamps in indexed.items() if wanted.get(id_) != stamps]
            new = [entry for entry in entries if indexed.get(entry.id) != wanted[entry.id]]
            for start in range(0, len(gone), _BATCH_SIZE):
                await _delete(index, gone[start : start + _BATCH_SIZE])
            for start in range(0, len(new), _BATCH_SIZE):
                await _insert(
                    index, await asyncio.to_thread(_to_objects, new[start : start + _BATCH_SIZE], source)
                )
            await _insert(documents, [DataObject({"revision": revision}, uuid=source.id)])
            return Counts(len(new), len(gone))

    async def stamps(self, edition: Edition, document_id: UUID) -> dict[UUID, str]:
        async with self._connected(_INDEXING_TIMEOUT_SECONDS) as client:
            index = await self._find_tenant(client, ENTRIES, edition)
            return (
                {}
                if index is None
                else {id_: each["stamp"] for id_, each in (await _indexed_stamps(index, document_id)).items()}
            )

    async def document_ids(self, edition: Edition) -> set[UUID]:
        async with self._connected(_INDEXING_TIMEOUT_SECONDS) as client:
            documents = await self._find_tenant(client, DOCUMENTS, edition)
            return (
                set()
                if documents is None
                else {_id_of(each) async for each in documents.iterator(cache_size=_PAGE_SIZE)}
            )

    async def search(self, edition: Edition, question: IndexQuery, limit: int) -> list[IndexMatch]:
        """Return the best matches, fusing the keyword and vector rankings as the embedded index does.

        Weaviate's own `hybrid` search would rank them differently.
        """
        scope, candidates = question.scope, min(max(limit, MIN_CANDIDATES), _MAX_RESULTS)
        async with self._connected(_QUERY_TIMEOUT_SECONDS) as client:
            index = await self._find_tenant(client, ENTRIES, edition)
            if index is None or frozenset() in (scope.document_ids, scope.kinds, scope.sections):
                return []
            shared = {"filters": _scope_filter(scope), "limit": candidates, "return_properties": ["stamp"]}
            by_words, by_vector = (
                await _search_keywords(index, question, shared),
                await _search_vectors(index, question, shared),
            )
        stamps = {_id_of(each): each.properties["stamp"] for each in (*by_words, *by_vector)}
        fused = fuse_rankings(
            question.text,
            {_id_of(each): each.metadata.score for each in by_words},
            # For multi-vectors, Weaviate's distance is the best dot product, negated.
            {_id_of(each): -each.metadata.distance for each in by_vector},
            limit,
        )
        return [with_stamp(each, stamps[each.id]) for each in fused]

    async def drop_before(self, edition: Edition) -> None:
        corpus = self._name_of(edition).rpartition("-")[0]
        async with self._connected(_INDEXING_TIMEOUT_SECONDS) as client:
            for name in (ENTRIES, DOCUMENTS):
                tenants = client.collections.use(name).tenants
                editions = [tenant.rpartition("-") for tenant in await tenants.get()]
                if earlier := [
                    f"{of}-{n}" for of, _, n in editions if of == corpus and int(n) < edition.number
                ]:
                    await tenants.remove(earlier)

    async def examine(self, edition: Edition, *, thoroughly: bool = False) -> None:
        """Do nothing: Weaviate looks after its own files."""

    async def check(self) -> None:
        async with self._connected(_QUERY_TIMEOUT_SECONDS) as client:
            # This call tests gRPC. Connecting has tested only HTTP.
            await client.collections.use(ENTRIES).tenants.get_by_names(["none"])

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(Exception):
                await client.close()

    def _name_of(self, edition: Edition) -> str:
        """Return the name of an edition's tenant."""
        return f"{self._store_id}-{edition.corpus_id.hex}-{edition.number}"

    async def _find_tenant(
        self, client: weaviate.WeaviateAsyncClient, name: str, edition: Edition
    ) -> Tenant | None:
        """Return an edition's tenant in the collection `name`, or None if it does not exist."""
        collection, tenant = client.collections.use(name), self._name_of(edition)
        return collection.with_tenant(tenant) if await collection.tenants.exists(tenant) else None

    async def _ensure_tenant(
        self, client: weaviate.WeaviateAsyncClient, name: str, edition: Edition
    ) -> Tenant:
        """Return an edition's tenant in the collection `name`, creating it if necessary."""
        collection, tenant = client.collections.use(name), self._name_of(edition)
        if not await collection.tenants.exists(tenant):
            # Another process may have created it first. Any other failure shows when the tenant is used.
            with suppress(UnexpectedStatusCodeError):
                await collection.tenants.create(tenant)
        return collection.with_tenant(tenant)

    @asynccontextmanager
    async def _connected(self, seconds: float) -> AsyncIterator[weaviate.WeaviateAsyncClient]:
        """Yield the connected client under a timeout, and raise any error as `Unavailable`.

        After an error the next call reconnects, since the client would retry a dead channel for half a
        minute.
        """
        client = None
        try:
            async with asyncio.timeout(seconds):
                async with self._connecting:
                    client = self._client = self._client or await _connect(self._url)
                self._users[client] += 1
                yield client
        except Exception as error:  # The client lets httpx's and gRPC's errors through unwrapped.
            if client is self._client:
                self._client = None
            cause = " ".join(str(error).split())[:300] or f"no answer in {seconds} seconds"
            raise Unavailable(f"The search index cannot be used: {cause}") from error
        finally:
            if client:
                await self._release(client)

    async def _release(self, client: weaviate.WeaviateAsyncClient) -> None:
        """Stop using a client, and close it if it has been replaced and has no other user.

        Closing it any earlier would cancel the calls in flight.
        """
        self._users[client] -= 1
        if not self._users[client] and client is not self._client:
            del self._users[client]
            with suppress(Exception):
                await client.close()


async def _connect(url: str) -> weaviate.WeaviateAsyncClient:
    parts = urlsplit(url)
    options, host, is_secure = dict(parse_qsl(parts.query)), parts.hostname or "", parts.scheme == "https"
    key = unquote(parts.password or parts.username or "")
    client = weaviate.use_async_with_custom(
        host,
        parts.port or (443 if is_secure else 8080),
        is_secure,
        options.get("grpc_host", host),
        int(options.get("grpc_port", 50051)),
        is_secure,
        auth_credentials=Auth.api_key(key) if key else None,
        skip_init_checks=True,  # The checks would ask PyPI for the client's latest release.
    )
    try:
        await client.connect()
        await ensure_collections(client)
    except BaseException:
        await client.close()
        raise
    return client


def _id_of(found: Any) -> UUID:
    """Return an object's id as a standard UUID. The client's own UUID type hashes differently."""
    return UUID(bytes=found.uuid.bytes)


async def _indexed_stamps(index: Tenant, document_id: UUID) -> dict[UUID, Any]:
    """Return the stored fingerprints of a document's entries, by entry id.

    Each value has `stamp`, which covers the entry, and `source_stamp`, which covers its document's metadata.
    """
    indexed: dict[UUID, Any] = {}
    own = rest = Filter.by_property("document_id").equal(str(document_id))
    while True:
        page = await index.query.fetch_objects(
            filters=rest,
            sort=Sort.by_property("place"),
            limit=_PAGE_SIZE,
            return_properties=["stamp", "source_stamp", "place"],
        )
        indexed |= {_id_of(each): each.properties for each in page.objects}
        if len(page.objects) < _PAGE_SIZE:
            return indexed
        # Only later pages filter by range, because the server evaluates a range over the whole tenant.
        rest = own & Filter.by_property("place").greater_or_equal(page.objects[-1].properties["place"])


def _to_objects(entries: Sequence[Entry], source: IndexedDocument) -> list[DataObject[Any, Any]]:
    terms = stemmed([words_of_text(entry.keywords) for entry in entries])
    return [as_object(entry, own, source) for entry, own in zip(entries, terms, strict=True)]


async def _insert(tenant: Tenant, objects: Sequence[DataObject[Any, Any]]) -> None:
    """Insert objects, and raise if any is refused. The client itself raises only if all of them are."""
    if errors := list((await tenant.data.insert_many(objects)).errors.values()):
        raise RuntimeError(f"{len(errors)} of {len(objects)} objects were refused: {errors[0].message}")


async def _delete(index: Tenant, ids: Sequence[UUID]) -> None:
    if failed := (await index.data.delete_many(Filter.by_id().contains_any(ids))).failed:
        raise RuntimeError(f"{failed} of {len(ids)} objects could not be deleted")


def _scope_filter(scope: Scope) -> Any:
    """Return the Weaviate filter for a search scope, or None if the scope has no limits."""
    limits: dict[str, Any] = {
        "document_id": scope.document_ids,
        "kind": scope.kinds,
        "hit_kind": scope.only and [scope.only],
    }
    limits["sections"] = scope.sections
    parts = [
        Filter.by_property(name).contains_any(list(map(str, any_of)))
        for name, any_of in limits.items()
        if any_of
    ]
    if required := stemmed([" ".join(words_of_query(scope.required))])[0].split():
        parts.append(Filter.by_property("terms").contains_all(required))
    return Filter.all_of(parts) if parts else None


async def _search_keywords(index: Tenant, question: IndexQuery, shared: dict[str, Any]) -> Sequence[Any]:
    (terms,) = stemmed([" ".join(words_of_query(question.text))])
    if not terms:
        return []
    found = await index.query.bm25(
        terms, query_properties=["terms"], return_metadata=MetadataQuery(score=True), **shared
    )
    return list(found.objects)


async def _search_vectors(index: Tenant, question: IndexQuery, shared: dict[str, Any]) -> Sequence[Any]:
    if question.vector is None:
        return []
    windows, distances = [np.frombuffer(question.vector, "<f4").tolist()], MetadataQuery(distance=True)
    found = await index.query.near_vector(windows, target_vector=WINDOWS, return_metadata=distances, **shared)
    return list(found.objects)
