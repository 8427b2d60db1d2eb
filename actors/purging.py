"""Begins a purge, for a protective order. From this change on, no query sees the document.

What other documents share with it is settled here. The rows that grow with its text are only hidden, by
`WallManager`, and `scrubbing` removes them and every other trace.
"""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors import descriptions, diagrams, erasing, identity, rollback, tasks
from domain.audit import EntityKind, Relation, digest
from domain.states import ImageState
from domain.text import content_hash, normalise
from domain.work import Step, WorkStatus
from storage.ledger import Change
from storage.models import (
    Analysis,
    AuditEvent,
    Chart,
    Comparison,
    Corpus,
    Description,
    Diagram,
    Document,
    Evidence,
    Image,
    JobFile,
    LineageRecord,
    Parting,
    Purge,
    Reprocessing,
    Revision,
    Task,
    Work,
)

PURGED = "PURGED"
_GONE = "What it was about has been purged."
# There are several for each sentence of a graph. Those with no reason hold only counts, and can wait.
_ROUTINE = Q(entity_kind__in=(EntityKind.ANALYSIS, EntityKind.PHASE, EntityKind.VARIATION), reason=None)


async def purge(
    change: Change, document: Document, reason: str, keep_same_text: bool = False, asked_as: str | None = None
) -> Corpus:
    """Purge the document, and the others of its corpus with the same text unless they are to be kept.

    `asked_as` is the name that a person gave for it, by which `earlier` will find the purge.
    """
    twins = await with_same_text(document).filter(corpus_id=document.corpus_id)
    ids = [str(twin.id) for twin in twins]
    await _withdraw(change, document, reason, asked_as, {"kept" if keep_same_text else "sameText": ids})
    for twin in () if keep_same_text else twins:
        await _withdraw(change, twin, reason, None, {"sameTextAs": str(document.id)})
    await identity.regroup(change, [each.content_hash for each in (document, *twins)])
    await change.enqueue(Step.SCRUB, change.corpus)
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)
    return change.corpus


def with_same_text(document: Document) -> QuerySet[Document]:
    """Select the other documents, of any corpus, that have its text or its bytes. No text is not a text."""
    # A document has no hash while it is read again, but stays marked as an original or a duplicate.
    original = document.duplicate_of_id or document.id
    same = Q(id=original) | Q(duplicate_of_id=original)
    if document.content_hash not in (None, content_hash("")):
        same |= Q(content_hash=document.content_hash)
    if document.blob:
        same |= Q(blob=document.blob)
    return Document.filter(same).exclude(id=document.id).order_by("created_at", "seq")


async def earlier(name: str, corpora: Collection[Corpus]) -> list[Purge]:
    """Find the purges of a document by its id, its file's name, or the name that the purge was given."""
    purges = await Purge.filter(corpus_id__in=[corpus.id for corpus in corpora]).order_by("started_at")
    return [
        each
        for each in purges
        if name.strip().lower() in (str(each.purged_id), each.purged_id.hex)
        or _digest_of(name, each.purged_id) in (each.names or ())
    ]


async def unfinished_event(document_id: UUID | None) -> AuditEvent | None:
    """Return the event that began the document's purge, if that has not finished."""
    if not (document_id and (begun := await Purge.get_or_none(purged_id=document_id, compacted=False))):
        return None
    events = await AuditEvent.filter(entity_id=begun.corpus_id, action=PURGED)
    return next(event for event in events if event.detail["document"] == str(document_id))


def _digest_of(name: str, document_id: UUID) -> str:
    return digest(document_id, normalise(name).casefold())


async def _withdraw(
    change: Change, document: Document, reason: str, asked_as: str | None, detail: dict[str, Any]
) -> None:
    await document.refresh_from_db()
    images = Image.filter(document_id=document.id)
    image_ids = Subquery(images.values("id"))
    written = await Description.filter(image_id__in=image_ids)
    sharing = Image.filter(diagram_id__in={each.diagram_id for each in written})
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
        names=[_digest_of(name, document.id) for name in (document.filename, asked_as) if name],
    )
    await _detach(change, document, written)
    emptied = await Diagram.filter(canonical_id__in=image_ids)
    gone = [*written, *await Description.filter(diagram_id__in=[each.id for each in emptied]), *emptied]
    gone += await Reprocessing.filter(subject_id__in=[each.id for each in gone])
    gone += await Evidence.filter(chart__document_id=document.id)
    gone_ids = [each.id for each in gone]
    questions = await _blank_tasks(document, image_ids, gone_ids)
    await change.cancel_work(Work.filter(document_id=document.id))
    await change.flush()  # What this change has recorded so far must go too.
    about_it = Q(
        Q(document_id=document.id) & ~_ROUTINE, Q(entity_id__in=gone_ids), *questions, join_type=Q.OR
    )
    blanked = await erasing.blank(AuditEvent.filter(about_it))
    for file in await JobFile.filter(document_id=document.id):
        change.recount(file.job_id)
    await _delete_what_is_shared(document, image_ids, gone_ids)
    # The hidden row must not stand in the way if the same file is sent again.
    await Document.filter(id=document.id).update(identity=digest(PURGED, document.id))
    await record.save()
    detail = {"document": str(document.id), "sha256": document.blob, "blanked": blanked, **detail}
    change.note(change.corpus, PURGED, reason, **detail)


async def _detach(change: Change, document: Document, written: Collection[Description]) -> None:
    """Other documents' figures keep their diagrams, which are described afresh from one of them."""
    written_ids = [each.id for each in written]
    for run in await Reprocessing.filter(Q(document_id=document.id) | Q(subject_id__in=written_ids)):
        if await rollback.under_way(id=run.id):
            await rollback.undo(change, run, _GONE)
    bereft = Diagram.filter(id__in={each.diagram_id for each in written})
    await bereft.filter(description_id__in=written_ids).update(description_id=None)
    await tasks.close(change, Task.filter(description_id__in=written_ids), _GONE)
    await diagrams.archive(change, await Image.filter(document_id=document.id, archived=False), _GONE)
    for diagram in await bereft.filter(retired_at=None):
        canonical = await Image.get(id=diagram.canonical_id)
        await Diagram.filter(id=diagram.id).update(
            perceptual_hash=canonical.perceptual_hash, embedding=canonical.embedding
        )
        if diagram.description_id is None and canonical.state is ImageState.READY:
            await change.move(canonical, ImageState.NEEDS_INTERPRETATION, "Its description was purged.")
            await change.enqueue(Step.INTERPRET, canonical)
        await descriptions.stir(change, diagram, cascade=True)


async def _blank_tasks(document: Document, image_ids: Subquery, gone: list[UUID]) -> list[Q]:
    """Other documents' tasks may quote this one's figures and descriptions. Returns the events that may."""
    others = Task.exclude(document_id=document.id)
    quoting = others.filter(Q(candidate_id__in=image_ids) | Q(description_id__in=gone))
    rows = await quoting.values_list("id", "image_id", "rationale")
    ids, rationales = [id_ for id_, *_ in rows], [rationale for *_, rationale in rows if rationale]
    asked_about = [image_id for _, image_id, _ in rows]
    decided = Q(entity_id__in=asked_about, reason__in=rationales)
    await Image.filter(id__in=asked_about, ignored_reason__in=rationales).update(ignored_reason=_GONE)
    await Task.filter(id__in=ids).update(
        question=_GONE,
        candidate_id=None,
        candidate_document_id=None,
        comparison_id=None,
        description_id=None,
        correction=None,
        rationale=None,
    )
    return [Q(entity_id__in=ids), decided]


async def _delete_what_is_shared(document: Document, image_ids: Subquery, gone: list[UUID]) -> None:
    """Delete the rows and the lineage by which anything else leads to the document."""
    compared = Comparison.filter(Q(image_id__in=image_ids) | Q(candidate_id__in=image_ids))
    await Image.filter(comparison_id__in=Subquery(compared.values("id"))).update(comparison_id=None)
    await compared.delete()
    await Parting.filter(Q(image_id__in=image_ids) | Q(other_id__in=image_ids)).delete()
    await JobFile.filter(document_id=document.id).delete()
    await LineageRecord.filter(target_id=document.id).delete()
    await _lineage_of(Analysis.filter(document_id=document.id)).filter(relation=Relation.REUSED).delete()
    own = (Evidence, Chart, Task, Revision, Reprocessing, Image)
    doomed: list[QuerySet[Any]] = [Evidence.filter(id__in=gone)]
    doomed += [model.filter(document_id=document.id) for model in own]
    doomed += [model.filter(id__in=gone) for model in (Reprocessing, Description, Diagram)]
    for rows in doomed:
        await _lineage_of(rows).delete()
        await rows.delete()


def _lineage_of(rows: QuerySet[Any]) -> QuerySet[LineageRecord]:
    ids = Subquery(rows.values("id"))
    return LineageRecord.filter(Q(source_id__in=ids) | Q(target_id__in=ids))
