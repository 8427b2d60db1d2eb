"""Starts the purge of a document, as a protective order may require.

One transaction hides the document from every query, and detaches whatever other documents share with it. Its
numerous rows, such as its passages, are only hidden, by `WallManager`. `scrub` later removes them and every
other trace.
"""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors.audit import erase
from actors.audit.purged_rows import PurgedRows, lineage_of
from actors.documents import same_text
from actors.figures import descriptions, diagrams
from actors.reprocessing import rollback
from actors.runtime.tasks import close_tasks
from domain.audit.events import EntityKind, Relation, digest
from domain.figures.states import ImageState
from domain.text.normalisation import content_hash, normalise
from domain.work import Step, WorkStatus
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import (
    Analysis,
    Attachment,
    AuditEvent,
    Corpus,
    Description,
    Diagram,
    Document,
    Image,
    JobFile,
    LineageRecord,
    Purge,
    Reprocessing,
    Task,
    Work,
)
from storage.models.declarations import PURGED_NOTICE
from storage.queries.attachments import PURGED_PARENT_ID, extracted_from

PURGED = "PURGED"
# A graph run makes several events for each sentence. Those with no reason hold only counts, so blanking them
# can be left to `erase`.
_ROUTINE_GRAPH_EVENTS = Q(
    entity_kind__in=(EntityKind.ANALYSIS, EntityKind.PHASE, EntityKind.VARIATION), reason=None
)


async def purge(
    change: Change,
    document: Document,
    reason: str,
    keep_same_text: bool = False,
    keep_attachments: bool = False,
    asked_as: str | None = None,
) -> Corpus:
    """Purge a document, the documents made from its embedded files, and those with the same text as any.

    The documents are hidden at once, and the step SCRUB is queued to delete them. `asked_as` is the name that
    the person gave for the document, by which `find_past_purges` can find the purge later.
    """
    attached = [] if keep_attachments else await extracted_from([document])
    duplicates = await copies_of([document, *attached])
    detail = {"kept" if keep_same_text else "sameText": [str(duplicate.id) for duplicate in duplicates]}
    detail |= {"attachments": [str(each.id) for each in attached]} if attached else {}
    if keep_attachments:
        # The rows outlast their parent, so that the files keep its legends when they are read again.
        await Attachment.filter(parent_id=document.id, duplicate=False, document_id__isnull=False).update(
            parent_id=PURGED_PARENT_ID
        )
    await _hide_document(change, document, reason, asked_as, detail)
    for each in attached:
        await _hide_document(change, each, reason, None, {"embeddedIn": str(document.id)})
    for duplicate in () if keep_same_text else duplicates:
        await _hide_document(change, duplicate, reason, None, {"sameTextAs": str(document.id)})
    await same_text.update_duplicates(
        change, [each.content_hash for each in (document, *attached, *duplicates)]
    )
    await change.enqueue(Step.SCRUB, change.corpus)
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)
    return change.corpus


async def copies_of(documents: Sequence[Document]) -> list[Document]:
    """Return the other documents of the same corpus that have the same text or bytes as any of these."""
    copies = {
        copy.id: copy
        for document in documents
        for copy in await with_same_text(document).filter(corpus_id=document.corpus_id)
    }
    given = {document.id for document in documents}
    return [copy for copy in copies.values() if copy.id not in given]


def with_same_text(document: Document) -> QuerySet[Document]:
    """Select the other documents, in any corpus, with the same text or bytes. Empty text matches nothing."""
    # A document has no hash while it is reprocessed, but stays marked as an original or a duplicate.
    original = document.duplicate_of_id or document.id
    same = Q(id=original) | Q(duplicate_of_id=original)
    # Documents with embedded files may differ in those, however alike their own text is.
    if document.content_hash not in (None, content_hash("")) and not document.attachment_count:
        same |= Q(content_hash=document.content_hash, attachment_count=0)
    if document.blob:
        same |= Q(blob=document.blob)
    return Document.filter(same).exclude(id=document.id).order_by("created_at", "seq")


async def find_past_purges(name: str, corpora: Collection[Corpus]) -> list[Purge]:
    """Find past purges by the document's id, its filename, or the name that was used to purge it."""
    purges = await Purge.filter(corpus_id__in=[corpus.id for corpus in corpora]).order_by("started_at")
    return [
        each
        for each in purges
        if name.strip().lower() in (str(each.purged_id), each.purged_id.hex)
        or _name_digest(name, each.purged_id) in (each.names or ())
    ]


async def unfinished_event(document_id: UUID | None) -> AuditEvent | None:
    """Return the PURGED event of a document whose purge is still unfinished, or None."""
    if not (document_id and (unfinished := await Purge.get_or_none(purged_id=document_id, compacted=False))):
        return None
    events = await AuditEvent.filter(entity_id=unfinished.corpus_id, action=PURGED)
    return next(event for event in events if event.detail["document"] == str(document_id))


def _name_digest(name: str, document_id: UUID) -> str:
    """Hash a document's name, so that its purge can be looked up without storing the name."""
    return digest(document_id, normalise(name).casefold())


async def _hide_document(
    change: Change, document: Document, reason: str, asked_as: str | None, detail: dict[str, Any]
) -> None:
    """Hide one document, delete or blank what refers to it, and record the purge for `scrub` to finish."""
    await document.refresh_from_db()
    images = Image.filter(document_id=document.id)
    image_ids = Subquery(images.values("id"))
    own_descriptions = await Description.filter(image_id__in=image_ids)
    sharing = Image.filter(diagram_id__in={each.diagram_id for each in own_descriptions})
    affected = sharing.exclude(document_id=document.id)
    running = await Work.filter(document_id=document.id, status=WorkStatus.RUNNING)
    record = Purge(
        corpus_id=change.corpus.id,
        purged_id=document.id,
        originals=[],
        pictures=[],
        affected=[str(id_) for (id_,) in await affected.distinct().values_list("document_id")],
        started_at=change.now,
        leased_until=max((row.due_at for row in running), default=None),
        names=[_name_digest(name, document.id) for name in (document.filename, asked_as) if name],
    )
    await _detach_shared_figures(change, document, own_descriptions)
    await Attachment.filter(parent_id=PURGED_PARENT_ID, document_id=document.id).delete()
    purged = await PurgedRows.of(document)
    copied_rationales = await _blank_copied_rationales(purged)
    quoting_ids = await purged.blank_quotations()

    await change.cancel_work(Work.filter(document_id=document.id))
    await change.flush()  # Write this change's pending events, so that they are blanked too.
    of_its_rows = Q(entity_id__in=[*purged.ids, *quoting_ids])
    about_document = (Q(document_id=document.id) & ~_ROUTINE_GRAPH_EVENTS) | of_its_rows | copied_rationales
    blanked = await erase.blank(AuditEvent.filter(about_document))
    for file in await JobFile.filter(document_id=document.id):
        change.recount(file.job_id)
    await purged.delete()
    # The remaining rows are only hidden until `erase` runs, and no visible lineage record may lead to them.
    await LineageRecord.filter(target_id=document.id).delete()
    await lineage_of(Analysis.filter(document_id=document.id)).filter(relation=Relation.REUSED).delete()
    # Free the unique identity, so that the same file can be uploaded again while the hidden row exists.
    await Document.filter(id=document.id).update(identity=digest(PURGED, document.id))
    await record.save()
    detail = {"document": str(document.id), "sha256": document.blob, "blanked": blanked, **detail}
    change.note(change.corpus, PURGED, reason, **detail)


async def _detach_shared_figures(
    change: Change, document: Document, own_descriptions: Collection[Description]
) -> None:
    """Roll back a document's reprocessings, and remove its images and descriptions from their diagrams.

    Other documents' images keep those diagrams, which are described again from one of those images.
    """
    description_ids = [each.id for each in own_descriptions]
    for run in await Reprocessing.filter(Q(document_id=document.id) | Q(subject_id__in=description_ids)):
        if await reprocessings.under_way(id=run.id):
            await rollback.roll_back(change, run, PURGED_NOTICE)
    affected_diagrams = Diagram.filter(id__in={each.diagram_id for each in own_descriptions})
    await affected_diagrams.filter(description_id__in=description_ids).update(description_id=None)
    await close_tasks(change, Task.filter(description_id__in=description_ids), PURGED_NOTICE)
    await diagrams.archive_images(
        change, await Image.filter(document_id=document.id, archived=False), PURGED_NOTICE
    )
    for diagram in await affected_diagrams.filter(retired_at=None):
        canonical = await Image.get(id=diagram.canonical_id)
        await Diagram.filter(id=diagram.id).update(
            perceptual_hash=canonical.perceptual_hash, embedding=canonical.embedding
        )
        if diagram.description_id is None and canonical.state is ImageState.READY:
            await change.move(canonical, ImageState.NEEDS_INTERPRETATION, "Its description was purged.")
            await change.enqueue(Step.INTERPRET, canonical)
        await descriptions.refresh_documents(change, diagram, cascade=True)


async def _blank_copied_rationales(purged: PurgedRows) -> Q:
    """Clear reviewers' rationales that may quote the purged document from other documents' images.

    When a decision on a task ignores an image, its rationale is copied to the image's `ignored_reason`.
    Return a filter for the audit events that repeat those rationales, for the caller to clear.
    """
    decided = await purged.quoting(Task).values_list("image_id", "rationale")
    image_ids = [image_id for image_id, _ in decided]
    rationales = [rationale for _, rationale in decided if rationale]
    await Image.filter(id__in=image_ids, ignored_reason__in=rationales).update(ignored_reason=PURGED_NOTICE)
    return Q(entity_id__in=image_ids, reason__in=rationales)
