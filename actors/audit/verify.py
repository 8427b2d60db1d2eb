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
from domain.documents.states import OUTCOME_STATES, READING_STATES, DocumentState
from domain.errors import BadInput
from domain.figures.states import IN_FLIGHT, ImageState
from domain.review.states import TaskStatus
from domain.text.normalisation import content_hash
from domain.work import Step
from storage import database
from storage.blobs import hash_and_write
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

_EVENT_BATCH_SIZE = 2000


async def faults(services: Services, corpus: Corpus) -> AsyncIterator[str]:
    """Yield a message for each inconsistency in a corpus's stored data.

    The audit chain is checked up to the head that `corpus` had when it was loaded.

    If the search index is found to be damaged, its repair is queued too.
    """
    for fault in await scrub.faults(corpus):
        yield fault
    if damage := await repair.check_for_damage(services, corpus, thoroughly=True):
        yield damage
    async for fault in _chain_faults(corpus):
        yield fault
    async with database.snapshot():
        models = (model for model in database.tables(Stateful) if not _belongs_to_a_document(model))
        entities = [row for model in models for row in await model.filter(corpus_id=corpus.id)]
        found = await _state_mismatches(entities, AuditEvent.filter(corpus_id=corpus.id, document_id=None))
    for fault in found:
        yield fault
    for (id_,) in await Document.filter(corpus_id=corpus.id).order_by("seq").values_list("id"):
        async with database.snapshot():
            if (document := await Document.get_or_none(id=id_)) is None:  # Purged meanwhile.
                continue
            images = await of_document(Image, document)
            found = await _state_faults(document, images) + await _text_faults(document)
        found += [] if damage else await _index_faults(services, id_)
        for fault in found + await _blob_faults(services, document):
            yield f"{document.filename}: {fault}"


async def chain_contains(corpus: Corpus, head: str) -> bool:
    """Return whether `head` is, or once was, the head hash of the corpus's audit chain.

    Use this with a hash that was noted down earlier. If the chain is intact and contains it, no event up to
    that point has changed since.
    """
    return head == GENESIS or await AuditEvent.exists(corpus_id=corpus.id, hash=head)


async def _chain_faults(corpus: Corpus) -> AsyncIterator[str]:
    """Yield a message for each missing or altered audit event, and for a head that does not match."""
    seq, previous = 0, GENESIS
    purges = await AuditEvent.filter(corpus_id=corpus.id, action__in=(PURGED, BLANKED))
    blanked = {
        seq
        for each in purges
        for first, last in each.detail.get("blanked", ())
        for seq in range(first, min(last, each.seq) + 1)
    }
    chain = AuditEvent.filter(corpus_id=corpus.id, seq__lte=corpus.head_seq).order_by("seq")
    while events := await chain.filter(seq__gt=seq).limit(_EVENT_BATCH_SIZE):
        for event in events:
            if event.seq != seq + 1:
                yield f"Events {seq + 1} to {event.seq - 1} are missing."
            elif event.hash != event.digest_after(previous) or not _words_are_intact(event, blanked):
                yield f"Event {event.seq} has been altered."
            seq, previous = event.seq, event.hash
    if (seq, previous) != (corpus.head_seq, corpus.head_hash):
        yield f"The chain ends at event {seq}, which is not its recorded head ({corpus.head_seq})."


def _words_are_intact(event: AuditEvent, blanked: set[int]) -> bool:
    """Return whether an event's reason and detail match their digest, or were legitimately cleared.

    `blanked` holds the numbers of the events that a later event, such as a purge's, records as cleared.
    """
    return event.words_digest == event.digest_words() or (event.is_blank and event.seq in blanked)


async def _state_mismatches(entities: Sequence[Stateful], events: QuerySet[AuditEvent]) -> list[str]:
    """Describe each entity whose state differs from the state in its last transition event."""
    moves = events.filter(to_state__isnull=False).order_by("seq")
    last = dict(await moves.values_list("entity_id", "to_state"))
    return [
        f"The {each.machine.subject} {each.id} is {each.state}, but its last event says {last.get(each.id)}."
        for each in entities
        if each.state != last.get(each.id)
    ]


async def _state_faults(document: Document, images: Sequence[Image]) -> list[str]:
    """Describe where a document's states disagree with its events, work rows, tasks or diagrams."""
    owned = (model for model in database.tables(Stateful) if _has_fields(model, "document_id"))
    entities = [
        row for model in owned for row in await model.filter(document_id=document.id).only("id", "state")
    ]
    events = AuditEvent.filter(document_id=document.id)
    found = await _state_mismatches([document, *entities], events)
    if document.settled == await Work.exists(document_id=document.id, holds=True):
        found.append(
            f"It is {'' if document.settled else 'not '}marked settled, but the work queue says otherwise."
        )
    if document.settled and document.state is not DocumentState.FAILED:
        is_in_flight = any(each.state in IN_FLIGHT and not each.waiting_for for each in images)
        if document.state in READING_STATES or is_in_flight:
            found.append("It is unfinished, but no work is queued for it.")
        share = float(completion.completion(await image_progress(document)))
        if document.state in OUTCOME_STATES and document.completion != share:
            found.append(f"Its completion is {document.completion:.0%}, but its images give {share:.0%}.")
    open_tasks = Task.filter(document_id=document.id, state=TaskStatus.OPEN)
    with_open_task = {image_id for (image_id,) in await open_tasks.values_list("image_id")}
    diagrams = await Diagram.filter(id__in={image.diagram_id for image in images}, retired_at=None)
    canonicals = await Image.filter(id__in=[diagram.canonical_id for diagram in diagrams])
    with_canonical = {canonical.diagram_id for canonical in canonicals} - {None}
    for image in images:
        is_waiting = image.state in (ImageState.BLOCKED, ImageState.NEEDS_HITL)
        if is_waiting and image.id not in with_open_task and not image.awaited_id:
            found.append(f"The image {image.id} is {image.state} with no open task.")
        if (
            image.state in (ImageState.READY, ImageState.DUPLICATE_LINKED)
            and image.diagram_id not in with_canonical
        ):
            found.append(f"The image {image.id} has no canonical image.")
    return found


async def _text_faults(document: Document) -> list[str]:
    """Describe where a document's text disagrees with its content hash or with its stored passages."""
    if document.content_hash is None:
        return []
    stored = await of_document(Text, document).first()
    if stored is None or content_hash(stored.text) != document.text_hash:
        return ["Its text does not match its content hash."]
    found = []
    for model in (each for each in database.tables(Derived) if _has_fields(each, "start", "end", "text")):
        spans = await model.filter(**document.as_owner()).values_list("start", "end", "text")
        is_complete = model is not Chunk or len(spans) == document.chunk_count
        if not is_complete or any(stored.text[start:end] != text for start, end, text in spans if text):
            found.append(f"Its {model.plural or model._meta.db_table + 's'} do not match its text.")
    return found


async def _index_faults(services: Services, document_id: UUID) -> list[str]:
    """Report how many of a document's entries differ between the database and the search index."""
    if (expected := await _expected_in_index(document_id)) is None:
        return []
    edition, expected_stamps = expected
    stamps = await services.index.stamps(edition, document_id)
    wrong = {id_ for id_, _ in expected_stamps.items() ^ stamps.items()}
    # No snapshot covers the index, so a difference is a fault only if the rows did not change meanwhile.
    if not wrong or await _expected_in_index(document_id) != expected:
        return []
    return [f"Entries that differ between the database and the search index: {len(wrong)}."]


async def _expected_in_index(document_id: UUID) -> tuple[Edition, dict[UUID, str]] | None:
    """Return the index edition in use, and the `stamp` that each of a document's entries should have in it.

    A stamp is a fingerprint of an entry's text, embedding model and sections.

    Return None if the document is gone, or if an INDEX step is about to change its entries.
    """
    async with database.snapshot():
        document = await Document.filter(id=document_id).select_related("corpus").first()
        if document is None or await Work.exists(entity_id=document_id, step=Step.INDEX):
            return None
        entries = await searchable.entries(document, document.corpus.space)
    return document.corpus.edition, {entry.id: entry.stamp for entry in entries}


async def _blob_faults(services: Services, document: Document) -> list[str]:
    """Describe each of a document's stored files that is missing or altered.

    The files of earlier revisions are checked too, since old citations lead to them.
    """
    found = []
    for blob in await blobs.of_document(document):
        try:
            if await hash_and_write(services.blobs.read(document.corpus_id, blob)) != blob:
                found.append(f"The stored file {blob} has been altered.")
        except (FileNotFoundError, BadInput):
            found.append(f"The stored file {blob} is missing.")
    return found


def _belongs_to_a_document(model: type[Stateful]) -> bool:
    return model is Document or _has_fields(model, "document_id")


def _has_fields(model: type[Table], *names: str) -> bool:
    return model._meta.fields_map.keys() >= set(names)
