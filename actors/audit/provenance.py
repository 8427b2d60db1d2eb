"""Gathers a document's or a corpus's provenance, and has it written as a report."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors.figures import images
from actors.runtime.compute import compute, report_turn
from actors.runtime.services import Services
from domain.audit.events import EntityKind
from domain.audit.provenance import Derivation, Item, Provenance, ReportedEvent, ReportFormat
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

_THUMBNAIL_SIDE = 240
_CHARACTERS_IN_RECORD = 500


async def report(services: Services, corpus: Corpus, document: Document | None, form: ReportFormat) -> str:
    """Returns the report's text, without holding up the server's other requests."""
    async with report_turn(corpus.id):
        found = await gather(services, corpus, document, form)
        size = _CHARACTERS_IN_RECORD * (len(found.items) + len(found.happenings))
        return await compute(services, corpus.id, size, reports.write, found, form)


async def gather(
    services: Services, corpus: Corpus, document: Document | None, form: ReportFormat
) -> Provenance:
    """Returns what a report in that format shows."""
    async with database.snapshot():  # So that the states, the events and the head agree.
        found = await _read(await Corpus.get(id=corpus.id), document, services.ledger.clock())
    if form is not ReportFormat.HTML:
        return found
    pictured = Packed[Item]()
    for batch in found.items.batches():
        pictured.extend(await _with_thumbnails(services, batch))
    return replace(found, items=pictured)


async def _read(corpus: Corpus, document: Document | None, now: datetime) -> Provenance:
    sets = _reported_rows(corpus, document)
    items, derivations, happenings = Packed[Item](), Packed[Derivation](), Packed[ReportedEvent]()
    documents: dict[UUID, Document] = {}
    ids: set[UUID] = set()
    for each in sets:  # Documents come first.
        async for rows in in_batches(each.order_by("created_at")):
            documents |= {row.id: row for row in rows if isinstance(row, Document)}
            ids.update(row.id for row in rows)
            items.extend(_item(row, documents) for row in rows)

    subjects = [Subquery(each.values("id")) for each in sets]
    into_them = Q(*(Q(target_id__in=each) for each in subjects), join_type=Q.OR)
    edges = LineageRecord.filter(into_them, corpus_id=corpus.id)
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
        happenings.extend(map(_happening, batch))

    return Provenance(
        corpus.name,
        document.filename if document else f"the corpus {corpus.name}",
        now,
        corpus.head_seq,
        corpus.head_hash,
        tuple(dict.fromkeys(legend for each in documents.values() for legend in each.legends)),
        items,
        derivations,
        happenings,
    )


def _reported_rows(corpus: Corpus, document: Document | None) -> list[QuerySet[Any]]:
    """Select the rows of each model that a report shows, documents first."""
    reported = (model for model in database.tables(Entity) if model.provenance_fields is not None)
    models = sorted(reported, key=lambda model: model is not Document)
    if document is None:
        return [model.filter(corpus_id=corpus.id) for model in models]
    scope = _scope_of(document)
    return [model.filter(model.in_provenance_of(scope)) for model in models]


def _scope_of(document: Document) -> ProvenanceScope:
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


def _item(row: Entity, documents: dict[Any, Document]) -> Item:
    owner = row if isinstance(row, Document) else documents.get(getattr(row, "document_id", None))
    facts = {name: str(value) for name, value in row.provenance_facts().items() if value is not None}
    return Item(
        row.id,
        row.entity_kind,
        row.node_title,
        row.node_status(owner.generation if owner else None),
        owner.id if owner else None,
        facts,
    )


def _happening(event: AuditEvent) -> ReportedEvent:
    what = event.action or " → ".join(filter(None, (event.from_state, event.to_state)))
    creates = event.to_state is not None and event.from_state is None
    who = (event.trigger, event.actor, event.reason)
    return ReportedEvent(
        event.seq, event.entity_id, event.document_id, what, creates, *who, event.at, event.hash
    )


async def _with_thumbnails(services: Services, items: Sequence[Item]) -> list[Item]:
    pictures = [item.id for item in items if item.kind is EntityKind.IMAGE]
    thumbnails = {}
    for image in await Image.filter(id__in=pictures, blob__isnull=False):
        with suppress(BadInput):  # A corrupt picture is reported by its state.
            async with images.specimen(services, image) as taken:
                thumbnails[image.id] = await services.prompt_cpu.run(scale_down, taken.path, _THUMBNAIL_SIDE)
    return [replace(item, thumbnail=thumbnails.get(item.id)) for item in items]
