"""Writes a document's passages in many short transactions, hidden until a last commit publishes them.

Call each function in a transaction that commits only if the step's attempt still owns its work row.
"""

from datetime import datetime
from typing import Any

from tortoise.queryset import QuerySet

from storage.database import insert_json
from storage.ledger.draft_rows import Batch
from storage.models import (
    Annotation,
    Chunk,
    Corpus,
    Document,
    Draft,
    LineageRecord,
    Notice,
    Placement,
    Sentence,
    TextBlock,
)

_PARENTS_FIRST = (Placement, Notice, Annotation, Chunk, TextBlock, Sentence)
_DISCARD_BATCH_SIZE = 500


async def begin(corpus: Corpus, document: Document) -> Draft:
    """Create the `Draft` row that hides the passages of the document's current generation until published.

    It also hides every lineage record that is written in the same transaction, so write no others in it.
    """
    return await Draft.create(**document.as_owner(), serial=corpus.revision)


async def write(draft: Draft, batch: Batch, created_at: datetime) -> None:
    """Insert one batch of a draft's rows."""
    shared = {name: getattr(draft, name) for name in ("corpus_id", "document_id", "generation", "serial")}
    for model in (*_PARENTS_FIRST, LineageRecord):
        if rows := batch.get(model._meta.db_table):
            await insert_json(model, rows, shared | {"created_at": created_at})


async def publish(draft: Draft) -> None:
    """Make a draft's rows visible, by deleting the `Draft` row that hides them."""
    await draft.delete()


async def discard_some(draft: Draft) -> bool:
    """Delete one batch of an unfinished draft's rows, and return True so that the caller calls again.

    When no rows are left, delete the draft itself and return False.
    """
    for model in reversed(_PARENTS_FIRST):
        # A bare QuerySet has no manager, and so sees hidden rows.
        rows: QuerySet[Any] = QuerySet(model).filter(
            document_id=draft.document_id, generation=draft.generation
        )
        if ids := [id_ for (id_,) in await rows.limit(_DISCARD_BATCH_SIZE).values_list("id")]:
            await QuerySet(LineageRecord).filter(target_id__in=ids).delete()
            await QuerySet(model).filter(id__in=ids).delete()
            return True
    await draft.delete()
    return False
