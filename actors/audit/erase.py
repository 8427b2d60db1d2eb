"""Deletes the rows that a purge has hidden, in short transactions so that other work is not blocked."""

from itertools import groupby
from typing import Any
from uuid import UUID

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from actors.runtime.services import Services, automatic_cause
from domain.text.normalisation import content_hash
from storage import database
from storage.models import AuditEvent, Chunk, Document, Embedding, LineageRecord, Purge, Walled
from storage.queries import searchable

BLANKED = "BLANKED"
ROWS_PER_TRANSACTION = 500


async def erase(services: Services, purge: Purge) -> None:
    """Delete the rows that a purge has hidden, and clear the text of the document's remaining audit events.

    Other documents lose any vectors that were made from its figure descriptions. This is safe to interrupt
    and repeat, and to run in two processes at once.
    """
    hidden = [
        model for model in database.tables(Walled) if model.on_purge.delete_later and model is not Document
    ]
    for model in reversed(hidden):  # Children first, so that no deletion cascades.
        await _delete_in_batches(
            services, purge.corpus_id, QuerySet(model).filter(document_id=purge.purged_id)
        )
    await _blank_remaining_events(services, purge)
    await _delete_in_batches(services, purge.corpus_id, QuerySet(Document).filter(id=purge.purged_id))
    for document in await Document.filter(id__in=purge.affected):
        await _delete_in_batches(
            services, purge.corpus_id, Embedding.filter(id__in=await _stale_vectors(document))
        )


async def blank(events: QuerySet[AuditEvent]) -> list[list[int]]:
    """Clear the reason and detail of audit events, and return their numbers as `[first, last]` ranges.

    The caller records the ranges in a new event, so that `verify` can tell a purge from tampering.
    """
    numbers = [seq for (seq,) in await events.order_by("seq").values_list("seq")]
    await events.update(**AuditEvent.on_purge.blank)
    ranges = (
        [seq for _, seq in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return [[run[0], run[-1]] for run in ranges]


async def _delete_in_batches(services: Services, corpus_id: UUID, rows: QuerySet[Any]) -> None:
    """Delete rows and their lineage records, with one transaction for each batch.

    A bare `QuerySet` bypasses the model's manager, and so sees the rows that a purge has hidden.
    """
    while ids := [id_ for (id_,) in await rows.limit(ROWS_PER_TRANSACTION).values_list("id")]:
        edges = QuerySet(LineageRecord).filter(Q(source_id__in=ids) | Q(target_id__in=ids))
        while edge_ids := [id_ for (id_,) in await edges.limit(ROWS_PER_TRANSACTION).values_list("id")]:
            async with services.ledger.lock(corpus_id):
                await QuerySet(LineageRecord).filter(id__in=edge_ids).delete()
        async with services.ledger.lock(corpus_id):
            await QuerySet(rows.model).filter(id__in=ids).delete()


async def _blank_remaining_events(services: Services, purge: Purge) -> None:
    """Clear the reason and detail of a purged document's audit events that still have them, in batches."""
    ids = await AuditEvent.filter(document_id=purge.purged_id).exclude(salt="").values_list("id", flat=True)
    for start in range(0, len(ids), ROWS_PER_TRANSACTION):
        async with services.ledger.change(purge.corpus_id, automatic_cause()) as change:
            blanked = await blank(AuditEvent.filter(id__in=ids[start : start + ROWS_PER_TRANSACTION]))
            change.note(change.corpus, BLANKED, None, document=str(purge.purged_id), blanked=blanked)


async def _stale_vectors(document: Document) -> list[UUID]:
    """Return the ids of a document's vectors whose text is gone, such as a purged figure description."""
    stored = await Embedding.filter(document_id=document.id).values_list("id", "text_hash")
    entries = await searchable.entries(document, None)
    chunks = await Chunk.filter(document_id=document.id)
    in_use = {content_hash(each.text) for each in entries} | {content_hash(each.text) for each in chunks}
    return [id_ for id_, text_hash in stored if text_hash not in in_use]
