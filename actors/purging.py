"""Purges a document, for a protective order: its rows at once, and then every trace of it on disk."""

from collections.abc import Collection
from itertools import groupby
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors import descriptions, diagrams, identity, rollback, tasks
from actors.images import picture_blobs
from domain.states import ImageState
from domain.work import Step
from storage.ledger import Change
from storage.models import (
    Analysis,
    AuditEvent,
    Chart,
    Chunk,
    Claim,
    Comparison,
    Corpus,
    Cutting,
    Description,
    Diagram,
    Document,
    Event,
    Evidence,
    GraphEntity,
    GraphRun,
    Image,
    JobFile,
    Limitation,
    LineageRecord,
    ModelRequest,
    Parting,
    PhaseResult,
    Purge,
    Reprocessing,
    Revision,
    Sentence,
    Task,
    TextBlock,
    Variation,
    Work,
)

PURGED = "PURGED"
_GONE = "What it was about has been purged."


async def purge(change: Change, document: Document, reason: str) -> Corpus:
    images = Image.filter(document_id=document.id)
    image_ids = Subquery(images.values("id"))
    written = await Description.filter(image_id__in=image_ids)
    sharing = Image.filter(diagram_id__in={each.diagram_id for each in written})
    affected = sharing.exclude(document_id=document.id)
    leftovers = Purge(
        corpus_id=change.corpus.id,
        purged_id=document.id,
        originals=[blob for blob in (document.blob, document.normalized_blob) if blob],
        pictures=await _pictures_of(document),
        affected=[str(id_) for (id_,) in await affected.distinct().values_list("document_id")],
    )
    await _detach(change, document, written)
    await document.refresh_from_db()
    emptied = await Diagram.filter(canonical_id__in=image_ids)
    gone = [*written, *await Description.filter(diagram_id__in=[each.id for each in emptied]), *emptied]
    gone += await Reprocessing.filter(subject_id__in=[each.id for each in gone])
    gone += await Evidence.filter(chart__document_id=document.id)
    gone_ids = [each.id for each in gone]
    questions = await _blank_tasks(document, image_ids, gone_ids)
    await change.cancel_work(Work.filter(document_id=document.id))
    await change.flush()  # What this change has recorded so far must go too.
    about_it = Q(Q(document_id=document.id), Q(entity_id__in=gone_ids), *questions, join_type=Q.OR)
    blanked = await _blank_events(about_it)
    for file in await JobFile.filter(document_id=document.id):
        change.recount(file.job_id)
    await _delete(document, image_ids, gone_ids)
    await identity.regroup(change, [document.content_hash])
    change.note(
        change.corpus, PURGED, reason, document=str(document.id), sha256=document.blob, blanked=blanked
    )
    await leftovers.save()
    await change.enqueue(Step.SCRUB, change.corpus)
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)
    return change.corpus


async def _pictures_of(document: Document) -> list[str]:
    blobs = {blob for each in await Cutting.filter(document_id=document.id) for _, blob in each.kept}
    return sorted(filter(None, blobs | await picture_blobs(document_id=document.id)))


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


async def _blank_events(which: Q) -> list[list[int]]:
    """Returns their numbers as ranges, for `verify` to tell a purge from tampering."""
    events = AuditEvent.filter(which)
    numbers = [seq for (seq,) in await events.order_by("seq").values_list("seq")]
    await events.update(reason=None, detail={}, salt="")
    runs = ([seq for _, seq in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [[run[0], run[-1]] for run in runs]


async def _delete(document: Document, image_ids: Subquery, gone: list[UUID]) -> None:
    compared = Comparison.filter(Q(image_id__in=image_ids) | Q(candidate_id__in=image_ids))
    await Image.filter(comparison_id__in=Subquery(compared.values("id"))).update(comparison_id=None)
    await compared.delete()
    await Parting.filter(Q(image_id__in=image_ids) | Q(other_id__in=image_ids)).delete()
    own = (
        Evidence,
        Chart,
        Limitation,
        Claim,
        Event,
        GraphEntity,
        Variation,
        PhaseResult,
        Analysis,
        GraphRun,
        Sentence,
        TextBlock,
        Chunk,
        Task,
        ModelRequest,
        Revision,
        Reprocessing,
        Image,
    )
    doomed: list[QuerySet[Any]] = [model.filter(document_id=document.id) for model in own]
    doomed += [model.filter(id__in=gone) for model in (Reprocessing, Description, Diagram)]
    doomed.insert(0, Evidence.filter(id__in=gone))
    for rows in (*doomed, Document.filter(id=document.id)):
        ids = Subquery(rows.values("id"))
        await LineageRecord.filter(Q(source_id__in=ids) | Q(target_id__in=ids)).delete()
        await rows.delete()  # Pages, texts, vectors and job files go with the document.
