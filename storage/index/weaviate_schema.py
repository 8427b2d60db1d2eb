"""Leadline's two collections in Weaviate, and the objects in them."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

import numpy as np
from weaviate import WeaviateAsyncClient
from weaviate.classes.config import Configure, DataType, Property, StopwordsPreset, Tokenization
from weaviate.classes.data import DataObject
from weaviate.exceptions import UnexpectedStatusCodeError

from domain.audit.events import digest
from storage.index import Entry, IndexedDocument

ENTRIES = "LeadlineEntry"
"""The collection with one object for each chunk or image."""
DOCUMENTS = "LeadlineDocument"
"""The collection with one object per document, holding the corpus's change counter at its last indexing."""
WINDOWS = "windows"
"""The name of an entry's multi-vector, which has one vector for each window of its text."""


def _filterable_property(name: str, type_: DataType = DataType.TEXT) -> Property:
    """Define a property that can be filtered on by its exact value."""
    return Property(name=name, data_type=type_, tokenization=Tokenization.FIELD, index_searchable=False)


def _unindexed_property(name: str, type_: DataType = DataType.TEXT) -> Property:
    """Define a property that is stored but not indexed."""
    searchable = False if type_ is DataType.TEXT else None
    return Property(name=name, data_type=type_, index_filterable=False, index_searchable=searchable)


_ENTRY_PROPERTIES = [
    Property(name="terms", data_type=DataType.TEXT, tokenization=Tokenization.WHITESPACE),
    _filterable_property("sections", DataType.TEXT_ARRAY),
    *map(_filterable_property, ("document_id", "kind", "hit_kind", "content_hash")),
    Property(name="chunk_index", data_type=DataType.INT),
    Property(name="place", data_type=DataType.INT, index_filterable=False, index_range_filters=True),
    *map(_unindexed_property, ("text_content", "stamp", "source_stamp", "embedding_model")),
    *map(_unindexed_property, ("filename", "content_type", "source_url")),
    *(_unindexed_property(name, DataType.INT) for name in ("char_count", "start_position", "end_position")),
    _unindexed_property("upload_date", DataType.DATE),
]


async def ensure_collections(client: WeaviateAsyncClient) -> None:
    """Create whichever of the two collections does not exist yet."""
    collections: dict[str, dict[str, Any]] = {
        ENTRIES: {
            "properties": _ENTRY_PROPERTIES,
            # With a one-vector query, an object gets the score of its best-matching vector.
            "vector_config": Configure.MultiVectors.self_provided(name=WINDOWS),
            "inverted_index_config": Configure.inverted_index(stopwords_preset=StopwordsPreset.NONE),
        },
        DOCUMENTS: {
            "properties": [_unindexed_property("revision", DataType.INT)],
            "vector_config": Configure.Vectors.self_provided(),
        },
    }
    for name, config in collections.items():
        if not await client.collections.exists(name):
            try:
                await client.collections.create(
                    name, multi_tenancy_config=Configure.multi_tenancy(), **config
                )
            except UnexpectedStatusCodeError:
                if not await client.collections.exists(name):  # Another process may have created it first.
                    raise


def stamp_of(source: IndexedDocument) -> str:
    """Return a short hash of a document's facts. If it changes, the document's entries are indexed again."""
    return digest(asdict(source))[:16]


def _paging_key(id_: UUID) -> int:
    """Return a number, derived from an entry's id, by which entries are sorted and paged.

    It is needed because Weaviate's own cursor cannot be combined with a filter. It has 52 bits, so that a
    double holds it exactly.
    """
    return id_.int & (2**52 - 1)


def as_object(entry: Entry, terms: str, source: IndexedDocument) -> DataObject[dict[str, Any], None]:
    """Convert an entry, its stemmed terms and its document's facts to a Weaviate object."""
    properties = asdict(source) | (entry.span._asdict() if entry.span else {})
    properties |= {
        "document_id": str(properties.pop("id")),
        "source_stamp": stamp_of(source),
        "place": _paging_key(entry.id),
        "hit_kind": entry.hit_kind,
        "terms": terms,
        "sections": list(map(str, entry.sections)) or None,
        "text_content": entry.text,
        "char_count": len(entry.text),
        "stamp": entry.stamp,
        "embedding_model": entry.model,
    }
    windows = entry.vectors and np.frombuffer(entry.vectors, "<f4").reshape(-1, entry.dimensions).tolist()
    return DataObject(
        {name: value for name, value in properties.items() if value is not None},
        uuid=entry.id,
        vector={WINDOWS: windows} if windows else None,
    )
