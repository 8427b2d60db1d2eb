"""Gathers a document's or a corpus's provenance, and has it written as a report."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors import headlines, images
from actors.computing import compute, report_turn
from actors.services import Services
from domain.audit import EntityKind
from domain.errors import BadInput
from domain.packed import Packed
from domain.provenance import Derivation, Happening, Item, Provenance, ReportFormat
from engines import reports
from engines.figures.converting import scaled_down
from storage import database
from storage.batches import in_batches
from storage.models import (
    AuditEvent,
    Chart,
    Chunk,
    Corpus,
    Description,
    Diagram,
    Document,
    Entity,
    Evidence,
    Image,
    Job,
    JobFile,
    LineageRecord,
    ModelRequest,
    Reprocessing,
    Revision,
    Task,
)

_THUMBNAIL_SIDE = 240
_CHARACTERS_IN_RECORD = 500
_FACTS: dict[type[Entity], tuple[str, ...]] = {
    Document: ("kind", "content_type", "blob", "content_hash", "shown_url", "page_count", "state_reason"),
    Job: (),
    Diagram: (),
    Revision: ("created_at", "archived_at"),
    Chunk: ("generation", "start", "end"),
    Image: (
        "generation",
        "page",
        "caption",
        "diagram_type",
        "rule_reason",
        "similarity",
        "blob",
        "ignored_reason",
    ),
    Description: ("text", "source", "confidence", "approved_by"),
    ModelRequest: ("prompt_tokens", "completion_tokens", "cost_usd", "error"),
    Task: ("question", "decision", "ended_by", "ended_at", "rationale"),
    Reprocessing: ("rationale", "outcome"),
    Chart: ("created_by",),
    Evidence: ("text", "reason", "decided_by", "note"),
}
_NAMES = {"blob": "sha256", "content_hash": "text_sha256", "shown_url": "source_url"}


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
    sets = _of_document(document) if document else [model.filter(corpus_id=corpus.id) for model in _FACTS]
    items, derivations, happenings = Packed[Item](), Packed[Derivation](), Packed[Happening]()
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


def _of_document(document: Document) -> list[QuerySet[Any]]:
    """With what it shares: its figures' descriptions, and the images and documents that those came from."""
    own = Q(document_id=document.id)
    joined = LineageRecord.filter(source_id__in=Subquery(Image.filter(own).values("id"))).values("target_id")
    diagrams = Diagram.filter(id__in=Subquery(joined))
    descriptions = Description.filter(diagram_id__in=Subquery(diagrams.values("id")))
    pictures = Image.filter(own | Q(id__in=Subquery(descriptions.values("image_id"))))
    described = Subquery(descriptions.values("id"))
    return [
        Document.filter(Q(id=document.id) | Q(id__in=Subquery(pictures.values("document_id")))),
        Job.filter(id__in=Subquery(JobFile.filter(own).values("job_id"))),
        Revision.filter(own),
        Reprocessing.filter(own | Q(subject_id__in=described)),
        Chunk.filter(own),
        Chart.filter(own),
        Evidence.filter(own),
        pictures,
        diagrams,
        descriptions,
        ModelRequest.filter(own | Q(id__in=Subquery(descriptions.values("request_id")))),
        Task.filter(own | Q(description_id__in=described)),
    ]


def _item(row: Entity, documents: dict[Any, Document]) -> Item:
    owner = row if isinstance(row, Document) else documents.get(getattr(row, "document_id", None))
    values = {_NAMES.get(name, name): getattr(row, name) for name in _FACTS.get(type(row), ())}
    if isinstance(row, Revision):
        values |= row.engines
    if isinstance(row, Document) and row.override:
        values["override"] = "{by}, at {completion:.0%}: {reason}".format(**row.override)
    facts = {name: str(value) for name, value in values.items() if value is not None}
    return Item(
        row.id,
        row.entity_kind,
        headlines.title(row),
        headlines.status(row, owner),
        owner.id if owner else None,
        facts,
    )


def _happening(event: AuditEvent) -> Happening:
    what = event.action or " → ".join(filter(None, (event.from_state, event.to_state)))
    creates = event.to_state is not None and event.from_state is None
    who = (event.trigger, event.actor, event.reason)
    return Happening(event.seq, event.entity_id, event.document_id, what, creates, *who, event.at, event.hash)


async def _with_thumbnails(services: Services, items: Sequence[Item]) -> list[Item]:
    pictures = [item.id for item in items if item.kind is EntityKind.IMAGE]
    thumbnails = {}
    for image in await Image.filter(id__in=pictures, blob__isnull=False):
        with suppress(BadInput):  # A corrupt picture is reported by its state.
            async with images.specimen(services, image) as taken:
                thumbnails[image.id] = await services.prompt_cpu.run(scaled_down, taken.path, _THUMBNAIL_SIDE)
    return [replace(item, thumbnail=thumbnails.get(item.id)) for item in items]
