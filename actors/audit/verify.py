"""Checks the audit chain, the blobs, the states and the index against each other. Safe while workers run."""

from collections.abc import AsyncIterator, Sequence
from uuid import UUID

from tortoise.queryset import QuerySet

from actors.audit import scrub
from actors.audit.erase import BLANKED
from actors.audit.purge import PURGED
from actors.documents.completion import image_progress
from actors.runtime.services import Services
from actors.search import repair
from domain import completion
from domain.audit.events import GENESIS
from domain.documents.states import OUTCOMES, READING, DocumentState
from domain.errors import BadInput
from domain.figures.states import IN_FLIGHT, ImageState
from domain.review.states import TaskStatus
from domain.text.normalisation import content_hash
from domain.work import Step
from storage import database
from storage.blobs import pour
from storage.index import Edition
from storage.models import (
    AuditEvent,
    Chunk,
    Corpus,
    Derived,
    Diagram,
    Document,
    Image,
    Stateful,
    Table,
    Task,
    Text,
    Work,
)
from storage.queries import blobs, searchable
from storage.queries.generations import of_document

_EVENTS_AT_ONCE = 2000


async def faults(services: Services, corpus: Corpus) -> AsyncIterator[str]:
    """Each fault is one sentence. The chain is checked up to the head that `corpus` holds."""
    for fault in await scrub.faults(corpus):
        yield fault
    if damage := await repair.damage(services, corpus, thoroughly=True):
        yield damage
    async for fault in _in_chain(corpus):
        yield fault
    async with database.snapshot():
        models = (model for model in database.tables(Stateful) if not _belongs_to_a_document(model))
        entities = [row for model in models for row in await model.filter(corpus_id=corpus.id)]
        found = await _against_events(entities, AuditEvent.filter(corpus_id=corpus.id, document_id=None))
    for fault in found:
        yield fault
    for (id_,) in await Document.filter(corpus_id=corpus.id).order_by("seq").values_list("id"):
        async with database.snapshot():
            if (document := await Document.get_or_none(id=id_)) is None:  # Purged meanwhile.
                continue
            images = await of_document(Image, document)
            found = await _in_states(document, images) + await _in_text(document)
        found += [] if damage else await _in_index(services, id_)
        for fault in found + await _in_blobs(services, document):
            yield f"{document.filename}: {fault}"


async def _in_chain(corpus: Corpus) -> AsyncIterator[str]:
    seq, previous = 0, GENESIS
    purges = await AuditEvent.filter(corpus_id=corpus.id, action__in=(PURGED, BLANKED))
    blanked = {
        seq
        for each in purges
        for first, last in each.detail.get("blanked", ())
        for seq in range(first, min(last, each.seq) + 1)
    }
    chain = AuditEvent.filter(corpus_id=corpus.id, seq__lte=corpus.head_seq).order_by("seq")
    while events := await chain.filter(seq__gt=seq).limit(_EVENTS_AT_ONCE):
        for event in events:
            if event.seq != seq + 1:
                yield f"Events {seq + 1} to {event.seq - 1} are missing."
            elif event.hash != event.digest_after(previous) or not _has_its_words(event, blanked):
                yield f"Event {event.seq} has been altered."
            seq, previous = event.seq, event.hash
    if (seq, previous) != (corpus.head_seq, corpus.head_hash):
        yield f"The chain ends at event {seq}, which is not its recorded head ({corpus.head_seq})."


def _has_its_words(event: AuditEvent, blanked: set[int]) -> bool:
    return event.words_digest == event.digest_words() or (event.is_blank and event.seq in blanked)


async def has_passed_through(corpus: Corpus, head: str) -> bool:
    """With a sound chain, this shows that nothing up to a head that was lodged elsewhere has changed."""
    return head == GENESIS or await AuditEvent.exists(corpus_id=corpus.id, hash=head)


async def _against_events(entities: Sequence[Stateful], events: QuerySet[AuditEvent]) -> list[str]:
    moves = events.filter(to_state__isnull=False).order_by("seq")
    last = dict(await moves.values_list("entity_id", "to_state"))
    return [
        f"The {each.machine.subject} {each.id} is {each.state}, but its last event says {last.get(each.id)}."
        for each in entities
        if each.state != last.get(each.id)
    ]


def _has_fields(model: type[Table], *names: str) -> bool:
    return model._meta.fields_map.keys() >= set(names)


def _belongs_to_a_document(model: type[Stateful]) -> bool:
    return model is Document or _has_fields(model, "document_id")


async def _in_states(document: Document, images: Sequence[Image]) -> list[str]:
    tasks = await Task.filter(document_id=document.id)
    owned = (model for model in database.tables(Stateful) if _has_fields(model, "document_id"))
    entities = [
        row for model in owned for row in await model.filter(document_id=document.id).only("id", "state")
    ]
    events = AuditEvent.filter(document_id=document.id)
    found = await _against_events([document, *entities], events)
    if document.settled == await Work.exists(document_id=document.id, holds=True):
        found.append(
            f"It is {'' if document.settled else 'not '}marked settled, and its work says otherwise."
        )
    if document.settled and document.state is not DocumentState.FAILED:
        is_moving = any(each.state in IN_FLIGHT and not each.waiting_for for each in images)
        if document.state in READING or is_moving:
            found.append("It is unfinished, and no work is listed for it.")
        share = float(completion.completion(await image_progress(document)))
        if document.state in OUTCOMES and document.completion != share:
            found.append(f"Its completion is {document.completion:.0%}, but its images give {share:.0%}.")
    asked = {task.image_id for task in tasks if task.state is TaskStatus.OPEN}
    diagrams = await Diagram.filter(id__in={image.diagram_id for image in images}, retired_at=None)
    canonicals = await Image.filter(id__in=[diagram.canonical_id for diagram in diagrams])
    headed = {canonical.diagram_id for canonical in canonicals} - {None}
    for image in images:
        is_waiting = image.state in (ImageState.BLOCKED, ImageState.NEEDS_HITL)
        if is_waiting and image.id not in asked and not image.awaited_id:
            found.append(f"The image {image.id} is {image.state} with no open task.")
        if image.state in (ImageState.READY, ImageState.DUPLICATE_LINKED) and image.diagram_id not in headed:
            found.append(f"The image {image.id} has no canonical image.")
    return found


async def _in_text(document: Document) -> list[str]:
    if document.content_hash is None:
        return []
    stored = await of_document(Text, document).first()
    if stored is None or content_hash(stored.text) != document.content_hash:
        return ["Its text does not match its content hash."]
    found = []
    for model in (each for each in database.tables(Derived) if _has_fields(each, "start", "end", "text")):
        spans = await model.filter(**document.as_owner()).values_list("start", "end", "text")
        whole = model is not Chunk or len(spans) == document.chunk_count
        if not whole or any(stored.text[start:end] != text for start, end, text in spans if text):
            found.append(f"Its {model.plural or model._meta.db_table + 's'} do not match its text.")
    return found


async def _in_index(services: Services, document_id: UUID) -> list[str]:
    if (due := await _due_in_index(document_id)) is None:
        return []
    edition, wanted = due
    held = await services.index.stamps(edition, document_id)
    wrong = {id_ for id_, _ in wanted.items() ^ held.items()}
    # No snapshot covers the index, so a difference is a fault only if the rows stood still meanwhile.
    if not wrong or await _due_in_index(document_id) != due:
        return []
    return [f"Entries that differ between the database and the search index: {len(wrong)}."]


async def _due_in_index(document_id: UUID) -> tuple[Edition, dict[UUID, str]] | None:
    """Returns the stamps that the index should hold for a document, or None while a step will change them."""
    async with database.snapshot():
        document = await Document.filter(id=document_id).select_related("corpus").first()
        if document is None or await Work.exists(entity_id=document_id, step=Step.INDEX):
            return None
        entries = await searchable.entries(document, document.corpus.space)
    return document.corpus.edition, {entry.id: entry.stamp for entry in entries}


async def _in_blobs(services: Services, document: Document) -> list[str]:
    """Those of earlier readings too, since old citations lead to them."""
    found = []
    for blob in await blobs.of_document(document):
        try:
            if await pour(services.blobs.read(document.corpus_id, blob)) != blob:
                found.append(f"The stored file {blob} has been altered.")
        except (FileNotFoundError, BadInput):
            found.append(f"The stored file {blob} is missing.")
    return found
