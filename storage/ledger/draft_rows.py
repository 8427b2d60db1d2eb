"""Encodes a document's passages as batches of JSON, which the database inserts with one statement per table.

The batches are written as a draft: rows that stay hidden until all are there. A long document has a million
rows, so they are encoded in a subprocess and never pass through the event loop one by one. This module
therefore imports no database library.
"""

import json
from collections import defaultdict
from itertools import count
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from domain.audit.events import EntityKind, Relation
from domain.documents.citations import Place
from domain.packed import Packed

Batch = dict[str, str]
"""The rows that one transaction writes: a JSON array for each table, by the table's name."""

_LINEAGE_TABLE = "lineage_record"
_TABLES = {EntityKind.CHUNK: "chunk", EntityKind.BLOCK: "text_block", EntityKind.SENTENCE: "sentence"}
_BATCH_SIZE = 1000


class Node(NamedTuple):
    """An entity at one end of a lineage record."""

    id: str
    kind: EntityKind


class DraftRows:
    """A builder that collects a document's passages and lineage records into batches of JSON.

    Columns that are the same in every row, such as `document_id`, are left out. `drafts.write` adds them.
    """

    def __init__(self, document_id: UUID, text: str) -> None:
        self.document = Node(str(document_id), EntityKind.DOCUMENT)
        self._text = text
        # Consecutive ids are neighbours in every index, so a batch changes few database pages.
        self._ids = count(uuid4().int >> 32 << 32)
        self._positions: defaultdict[str, count[int]] = defaultdict(count)
        self._rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._batches = Packed[Batch](batch=1)

    def add_passage(
        self, kind: EntityKind, source: Node, span: tuple[int, int, Place], /, **columns: Any
    ) -> Node:
        """Add the next chunk, block or sentence, and a lineage record that it came from `source`."""
        table, (start, end, place) = _TABLES[kind], span
        where = {"position": next(self._positions[table]), "start": start, "end": end, "cite": place.stated()}
        passage = Node(self.add(table, **where, text=self._text[start:end], **columns), kind)
        self.add(
            _LINEAGE_TABLE,
            source_id=source.id,
            source_kind=source.kind,
            relation=Relation.EXTRACTED,
            target_id=passage.id,
            target_kind=kind,
            position=next(self._positions[_LINEAGE_TABLE]),
        )
        return passage

    def add(self, table: str, /, **columns: Any) -> str:
        """Add a row to a table, starting a new batch if the current one is full. Return the row's id."""
        # A passage and its lineage record share a batch, since a discard finds the record by the passage.
        if table != _LINEAGE_TABLE and sum(map(len, self._rows.values())) >= _BATCH_SIZE:
            self.end_batch()
        id_ = str(UUID(int=next(self._ids)))
        self._rows[table].append({"id": id_, **columns})
        return id_

    def end_batch(self) -> None:
        if self._rows:
            encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
            self._batches.extend([{table: encode(rows) for table, rows in self._rows.items()}])
            self._rows.clear()

    def batches(self) -> Packed[Batch]:
        """End the current batch, and return all the batches."""
        self.end_batch()
        return self._batches
