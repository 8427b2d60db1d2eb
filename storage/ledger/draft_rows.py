"""Encodes the rows of a draft as batches of JSON, which a database inserts with one statement a table.

A long document has a million rows, so they are encoded in a subprocess and never pass through the event
loop one by one. This module therefore imports no database library.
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
"""A JSON array of rows for each table. It is as much as one transaction writes."""

LINEAGE = "lineage_record"
_TABLES = {EntityKind.CHUNK: "chunk", EntityKind.BLOCK: "text_block", EntityKind.SENTENCE: "sentence"}
_ROWS_IN_BATCH = 1000


class Node(NamedTuple):
    id: str
    kind: EntityKind


class DraftRows:
    """The rows leave out the columns that are the same in the whole draft."""

    def __init__(self, document_id: UUID, text: str) -> None:
        self.document = Node(str(document_id), EntityKind.DOCUMENT)
        self._text = text
        # Ids that count up are neighbours in every index, so a batch changes few of a table's pages.
        self._ids = count(uuid4().int >> 32 << 32)
        self._positions: defaultdict[str, count[int]] = defaultdict(count)
        self._rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._batches = Packed[Batch](batch=1)

    def add_passage(
        self, kind: EntityKind, source: Node, span: tuple[int, int, Place], /, **columns: Any
    ) -> Node:
        """Add a chunk, block or sentence after the last of its kind, with its lineage record."""
        table, (start, end, place) = _TABLES[kind], span
        where = {"position": next(self._positions[table]), "start": start, "end": end, "cite": place.stated()}
        passage = Node(self.add(table, **where, text=self._text[start:end], **columns), kind)
        self.add(
            LINEAGE,
            source_id=source.id,
            source_kind=source.kind,
            relation=Relation.EXTRACTED,
            target_id=passage.id,
            target_kind=kind,
            position=next(self._positions[LINEAGE]),
        )
        return passage

    def add(self, table: str, /, **columns: Any) -> str:
        """Add a row, and return its id."""
        # A passage and its record stay together, so that a draft can be discarded by its passages.
        if table != LINEAGE and sum(map(len, self._rows.values())) >= _ROWS_IN_BATCH:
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
        self.end_batch()
        return self._batches
