"""Builds the provenance report of a document or a corpus: its entities, their lineage and their events."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors.figures import images
from actors.runtime.compute import compute, report_lock
from actors.runtime.services import Services
from domain.audit.events import EntityKind
from domain.audit.provenance import Derivation, Provenance, ReportedEntity, ReportedEvent, ReportFormat
from domain.errors import BadInput
from domain.packed import Packed
from engines import reports
from engines.figures.converting import scale_down
from storage import database
from storage.models import (
    AuditEvent,
    Corpus,
    Description,
    Diagram,
    Document,
    Entity,
    Image,
    JobFile,
    LineageRecord,
)
from storage.models.declarations import ProvenanceScope
from storage.queries.batches import in_batches

_THUMBNAIL_SIDE_PIXELS = 240
# An estimate, from which `compute` chooses between a thread and a subprocess.
_CHARACTERS_PER_RECORD = 500


async def report(services: Services, corpus: Corpus, document: Document | None, form: ReportFormat) -> str:
    """Return the provenance report of a document, or of the whole corpus if `document` is None."""
    async with report_lock(corpus.id):
        provenance = await gather(services, corpus, document, form)
        size = _CHARACTERS_PER_RECORD * (len(provenance.items) + len(provenance.events))
        return await compute(services, corpus.id, size, reports.write, provenance, form)


async def gather(
    services: Services, corpus: Corpus, document: Document | None, form: ReportFormat
) -> Provenance:
    """Load the data for a provenance report. For an HTML report, include thumbnails of the images."""
    async with database.snapshot():  # One snapshot keeps states, events and the chain's head consistent.
        provenance = await _load(await Corpus.get(id=corpus.id), document, services.ledger.clock())
    if form is not ReportFormat.HTML:
        return provenance
    items = Packed[ReportedEntity]()
    for batch in provenance.items.batches():
        items.extend(await _with_thumbnails(services, batch))
    return replace(provenance, items=items)


async def _load(corpus: Corpus, document: Document | None, now: datetime) -> Provenance:
    """Load the entities, lineage and events that a report shows. Call this inside a snapshot."""
    querysets = _reported_rows(corpus, document)
    items, derivations, reported_events = (
        Packed[ReportedEntity](),
        Packed[Derivation](),
        Packed[ReportedEvent](),
    )
    documents: dict[UUID, Document] = {}
    ids: set[UUID] = set()
    for each in querysets:  # Documents come first.
        async for rows in in_batches(each.order_by("created_at")):
            documents |= {row.id: row for row in rows if isinstance(row, Document)}
            ids.update(row.id for row in rows)
            items.extend(_reported_item(row, documents) for row in rows)

    subjects = [Subquery(each.values("id")) for each in querysets]
    into_subjects = Q(*(Q(target_id__in=each) for each in subjects), join_type=Q.OR)
    edges = LineageRecord.filter(into_subjects, corpus_id=corpus.id)
    async for links in in_batches(edges.order_by("serial", "position")):
        derivations.extend(
            Derivation(link.source_id, link.relation, link.target_id)
            for link in links
            if link.source_id in ids
        )

    events = AuditEvent.filter(corpus_id=corpus.id)
    if document:
        events = events.filter(Q(*(Q(entity_id__in=each) for each in subjects), join_type=Q.OR))
    async for batch in in_batches(events.order_by("seq")):
        reported_events.extend(map(_reported_event, batch))

    return Provenance(
        corpus.name,
        document.filename if document else f"the corpus {corpus.name}",
        now,
        corpus.head_seq,
        corpus.head_hash,
        tuple(dict.fromkeys(legend for each in documents.values() for legend in each.legends)),
        items,
        derivations,
        reported_events,
    )


def _reported_rows(corpus: Corpus, document: Document | None) -> list[QuerySet[Any]]:
    """Return one query for each table that a report shows, with documents first."""
    reported = (model for model in database.tables(Entity) if model.provenance_fields is not None)
    models = sorted(reported, key=lambda model: model is not Document)
    if document is None:
        return [model.filter(corpus_id=corpus.id) for model in models]
    scope = _scope_of(document)
    return [model.filter(model.in_provenance_of(scope)) for model in models]


def _scope_of(document: Document) -> ProvenanceScope:
    """Return subqueries for what a document's report covers beyond its own rows, such as shared diagrams."""
    own_images = Subquery(Image.filter(document_id=document.id).values("id"))
    linked = Subquery(LineageRecord.filter(source_id__in=own_images).values("target_id"))
    diagram_ids = Subquery(Diagram.filter(id__in=linked).values("id"))
    descriptions = Description.filter(diagram_id__in=diagram_ids)
    source_image_ids = Subquery(descriptions.values("image_id"))
    return ProvenanceScope(
        document_id=document.id,
        job_ids=Subquery(JobFile.filter(document_id=document.id).values("job_id")),
        diagram_ids=diagram_ids,
        description_ids=Subquery(descriptions.values("id")),
        request_ids=Subquery(descriptions.values("request_id")),
        source_image_ids=source_image_ids,
        source_document_ids=Subquery(Image.filter(id__in=source_image_ids).values("document_id")),
    )


def _reported_item(row: Entity, documents: dict[Any, Document]) -> ReportedEntity:
    owner = row if isinstance(row, Document) else documents.get(getattr(row, "document_id", None))
    facts = {name: str(value) for name, value in row.provenance_facts().items() if value is not None}
    return ReportedEntity(
        row.id,
        row.entity_kind,
        row.node_title,
        row.node_status(owner.generation if owner else None),
        owner.id if owner else None,
        facts,
    )


def _reported_event(event: AuditEvent) -> ReportedEvent:
    what = event.action or " → ".join(filter(None, (event.from_state, event.to_state)))
    creates = event.to_state is not None and event.from_state is None
    who = (event.trigger, event.actor, event.reason)
    return ReportedEvent(
        event.seq, event.entity_id, event.document_id, what, creates, *who, event.at, event.hash
    )


async def _with_thumbnails(services: Services, items: Sequence[ReportedEntity]) -> list[ReportedEntity]:
    """Return the report items with a thumbnail added to each readable image."""
    image_ids = [item.id for item in items if item.kind is EntityKind.IMAGE]
    thumbnails = {}
    for image in await Image.filter(id__in=image_ids, blob__isnull=False):
        with suppress(BadInput):  # The image's state already shows that its picture is corrupt.
            async with images.open_specimen(services, image) as specimen:
                thumbnails[image.id] = await services.interactive_cpu.run(
                    scale_down, specimen.path, _THUMBNAIL_SIDE_PIXELS
                )
    return [replace(item, thumbnail=thumbnails.get(item.id)) for item in items]
