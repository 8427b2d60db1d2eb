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
from storage.index import Entry, Source

ENTRIES = "LeadlineEntry"
DOCUMENTS = "LeadlineDocument"
"""One object for each document, with the revision at which it was last put."""
WINDOWS = "windows"


def _key(name: str, type_: DataType = DataType.TEXT) -> Property:
    return Property(name=name, data_type=type_, tokenization=Tokenization.FIELD, index_searchable=False)


def _stored(name: str, type_: DataType = DataType.TEXT) -> Property:
    searchable = False if type_ is DataType.TEXT else None
    return Property(name=name, data_type=type_, index_filterable=False, index_searchable=searchable)


_ENTRY_PROPERTIES = [
    Property(name="terms", data_type=DataType.TEXT, tokenization=Tokenization.WHITESPACE),
    _key("sections", DataType.TEXT_ARRAY),
    *map(_key, ("document_id", "kind", "hit_kind", "content_hash")),
    Property(name="chunk_index", data_type=DataType.INT),
    Property(name="place", data_type=DataType.INT, index_filterable=False, index_range_filters=True),
    *map(_stored, ("text_content", "stamp", "source_stamp", "embedding_model")),
    *map(_stored, ("filename", "content_type", "source_url")),
    *(_stored(name, DataType.INT) for name in ("char_count", "start_position", "end_position")),
    _stored("upload_date", DataType.DATE),
]


async def ensure_collections(client: WeaviateAsyncClient) -> None:
    collections: dict[str, dict[str, Any]] = {
        ENTRIES: {
            "properties": _ENTRY_PROPERTIES,
            # Against a query of one vector, an object with several scores as its best.
            "vector_config": Configure.MultiVectors.self_provided(name=WINDOWS),
            "inverted_index_config": Configure.inverted_index(stopwords_preset=StopwordsPreset.NONE),
        },
        DOCUMENTS: {
            "properties": [_stored("revision", DataType.INT)],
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
                if not await client.collections.exists(name):  # Unless another process made it first.
                    raise


def stamp_of(source: Source) -> str:
    return digest(asdict(source))[:16]


def place_of(id_: UUID) -> int:
    """A number to page by, since Weaviate's own cursor takes no filter. It fits in a double."""
    return id_.int & (2**52 - 1)


def as_object(entry: Entry, terms: str, source: Source) -> DataObject[dict[str, Any], None]:
    properties = asdict(source) | (entry.span._asdict() if entry.span else {})
    properties |= {
        "document_id": str(properties.pop("id")),
        "source_stamp": stamp_of(source),
        "place": place_of(entry.id),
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
