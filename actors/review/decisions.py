"""The commands that record a person's decision on a review task, and apply it to the pipeline."""

from collections.abc import Sequence
from uuid import UUID

from actors.figures import descriptions, diagrams, images, interpretation, verification
from actors.reprocessing import start
from actors.review.permission_facts import DirectLoader, check_allowed, correction_obstacle, permissions_of
from actors.runtime.commands import Idempotency, authorise, check_version
from actors.runtime.services import Services
from domain.access.roles import NOBODY, Principal, Role
from domain.audit.events import Relation, Trigger, digest
from domain.documents.states import DocumentState
from domain.errors import ErrorCode, Refusal
from domain.figures.classification import Classification, Rule
from domain.figures.descriptions import DescriptionDraft, corrected_lines, draft_from_document
from domain.figures.images import DiagramType
from domain.figures.states import DescriptionState, ImageState
from domain.review.actions import Action
from domain.review.states import TaskStatus
from domain.review.tasks import CLASSIFICATION_TASK_TYPES, Decision, TaskType
from domain.text.normalisation import normalise
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Comparison, Description, Diagram, Document, Image, Task

MAX_TASKS_PER_REQUEST = 500
"""The most tasks that one request may decide."""


async def resolve(
    services: Services,
    principal: Principal,
    task_id: UUID | None,
    decision: Decision,
    *,
    rationale: str | None = None,
    text: str | None = None,
    version: int | None = None,
    idempotency_key: str | None = None,
) -> Task:
    """Record a decision on a task, apply it, and return the task.

    `text` is the corrected value, for the decision CORRECT.
    """
    command = await authorise(services, principal, Action.DECIDE.role, Task, task_id, Trigger.HITL)
    rationale, text = normalise(rationale or "") or None, normalise(text or "") or None
    command.target.decision_rules.check(decision, rationale, text)

    async def apply(change: Change, task: Task) -> Task:
        # Check this before the version, since being told who decided the task is more useful.
        _check_open(task)
        check_version(task, version)
        await check_allowed(change, principal, task, Action.DECIDE)
        if text and (obstacle := await correction_obstacle(DirectLoader(), task, principal)):
            raise Refusal(ErrorCode.FORBIDDEN, obstacle)
        await _record_decision(change, task, decision, rationale, text)
        await _apply_decision(change, services, task)
        return task

    request_digest = digest("resolve", task_id, decision, rationale, text)
    return await command.run(apply, idempotency=Idempotency(idempotency_key, request_digest, Task))


async def resolve_many(
    services: Services,
    principal: Principal,
    ids: Sequence[UUID | None],
    decision: Decision,
    rationale: str | None,
) -> list[Task | Refusal]:
    """Make the same decision on several tasks, and return the task or the refusal for each.

    Each has its own transaction, so one conflict does not undo the other decisions.
    """
    if not 1 <= len(ids) <= MAX_TASKS_PER_REQUEST:
        raise Refusal(ErrorCode.INVALID, f"Give 1 to {MAX_TASKS_PER_REQUEST} tasks.")
    results: list[Task | Refusal] = []
    for id_ in ids:
        try:
            results.append(await resolve(services, principal, id_, decision, rationale=rationale))
        except Refusal as refusal:
            results.append(refusal)
    return results


def _check_open(task: Task) -> None:
    """Refuse if the task has already been decided or closed, and say by whom."""
    if task.state is not TaskStatus.OPEN:
        how = (
            f"decided this task: {task.decision}" if task.decision else f"closed this task: {task.rationale}"
        )
        raise Refusal(ErrorCode.CONFLICT, f"{task.ended_by} has already {how}")


async def _record_decision(
    change: Change, task: Task, decision: Decision, rationale: str | None, text: str | None
) -> None:
    await change.move(
        task,
        TaskStatus.RESOLVED,
        rationale,
        {"decision": decision},
        decision=decision,
        correction=text,
        rationale=rationale,
        ended_by=change.cause.actor,
        ended_at=change.now,
    )


async def _apply_decision(change: Change, services: Services, task: Task) -> None:
    """Apply a resolved task's decision to its image or page, and queue EVALUATE for its document."""
    if task.image_id:
        await _apply_image_decision(change, services, task)
    elif task.correction:
        await _apply_typed_page(change, task)
    await change.enqueue_for_document(Step.EVALUATE, task.document_id)


async def _apply_typed_page(change: Change, task: Task) -> None:
    """Reprocess a document to include the text that a reviewer typed in for an unreadable page.

    A new revision is needed because the added text shifts every later offset.
    """
    document = await Document.get(id=task.document_id)
    (await permissions_of(DirectLoader(), document, NOBODY)).check(Action.REPROCESS, Role.MANAGER)
    await start.reprocess_document(change, document, f"Page {task.page} has been typed in.", keeps_pages=True)


async def _apply_image_decision(change: Change, services: Services, task: Task) -> None:
    """Apply a decision about an image: ignore it, or act on its class, duplicate match or description."""
    image = await Image.get(id=task.image_id)
    if reason := await _apply_class_decision(change, task, image):
        for each in (*await _decorative_copies(image), image):
            await images.ignore(change, each, reason, by=task.ended_by)
    elif task.type in CLASSIFICATION_TASK_TYPES:
        description = await Description.get(id=task.description_id)
        await interpretation.continue_after_classification(
            change, image, description, task.rationale, services.review_critical
        )
    elif task.type is TaskType.APPROVE_DUPLICATE:
        await _apply_duplicate_decision(change, task, image)
    else:
        await _apply_description_decision(change, task, image)


async def _decorative_copies(image: Image) -> list[Image]:
    """Return the duplicates to ignore along with a decorative image, or [] if it is not decorative.

    A duplicate is left out if it has a figure label, if a person classified it, or if its document is being
    reprocessed.
    """
    if image.diagram_type is not DiagramType.DECORATIVE:
        return []
    copies = Image.filter(diagram_id=image.diagram_id, state=ImageState.DUPLICATE_LINKED, label=None)
    return await copies.exclude(rule=Rule.PERSON).filter(document__state__not=DocumentState.REPROCESSING)


async def _apply_class_decision(change: Change, task: Task, image: Image) -> str | None:
    """Save the classification that the person chose, such as DECORATIVE, if the task asked for one.

    Return the reason to ignore the image if the decision calls for that, or else None.
    """
    chosen = None
    if task.type is TaskType.MARK_IGNORE:
        chosen = image.diagram_type if task.decision is Decision.REJECT else DiagramType.DECORATIVE
    elif task.type is TaskType.CLASSIFY_DIAGRAM and task.decision is not Decision.IGNORE:
        chosen = DiagramType(task.correction.upper()) if task.correction else image.diagram_type
    reason = task.rationale or f"{task.ended_by} classified it as {chosen}."
    if chosen:
        await images.save_classification(change, image, Classification(chosen, Rule.PERSON, reason))
    return reason if chosen is DiagramType.DECORATIVE or task.decision is Decision.IGNORE else None


async def _apply_duplicate_decision(change: Change, task: Task, image: Image) -> None:
    """Link an image to the diagram of the candidate that the task compared it with.

    On REJECT, record that the two differ instead, and queue the image's duplicate check again. Refuse to link
    if a figure with another label in the same document already has that diagram.
    """
    candidate = await Image.get(id=task.candidate_id)
    if task.decision is Decision.REJECT:
        await diagrams.mark_different(change, image, candidate)
        await diagrams.requeue_check(change, image, task.rationale)
        await diagrams.recheck_identical_images(change, image)
        return
    if candidate.diagram_id in await verification.diagrams_of_other_labels(image):
        raise Refusal(
            ErrorCode.CONFLICT,
            "Another figure of this document, under another label, already shares that diagram. "
            "REJECT this one, or unlink the other first.",
        )
    diagram = await Diagram.get(id=candidate.diagram_id)
    comparison = await Comparison.get(id=task.comparison_id)
    await diagrams.link_duplicate(change, image, diagram, comparison, task.rationale)


async def _apply_description_decision(change: Change, task: Task, image: Image) -> None:
    """Adopt, correct, approve or reject the description that a task asked about."""
    description = await Description.get(id=task.description_id)
    diagram = await Diagram.get(id=description.diagram_id)
    if task.decision is Decision.REJECT and task.has_fallback:
        await descriptions.reject(change, description, f"{task.ended_by} kept the earlier description.")
        await descriptions.update_reuse_task(change, diagram)
        return
    if task.correction and task.type is TaskType.VERIFY_OCR:
        description = await descriptions.create_draft(
            change, diagram, image, await _apply_corrected_text(change, task, image)
        )
    elif task.correction:
        description = await descriptions.create_edited_draft(change, diagram, description, task.correction)
    change.link(task, Relation.ANSWERED, description)
    # Confirming the OCR text of a figure does not count as approving its description.
    is_approval = task.type in (TaskType.WRITE_DESCRIPTION, TaskType.APPROVE_CANONICALIZATION)
    if description.state is DescriptionState.DRAFT:
        approved_by = task.ended_by if is_approval else None
        await descriptions.adopt(change, diagram, description, approved_by, task.rationale)
    else:
        await change.update(description, approved_by=task.ended_by)
        change.note(description, "APPROVED", task.rationale)
    if image.state is ImageState.NEEDS_HITL:
        await diagrams.mark_ready(change, image, task.rationale)


async def _apply_corrected_text(change: Change, task: Task, image: Image) -> DescriptionDraft:
    """Save a person's correction of the text in an image, and return a draft description made from it."""
    lines = corrected_lines(image.read or (), task.correction or "")
    await change.update(image, lines=Image.encode_lines(lines), lines_corrected_by=task.ended_by)
    change.note(image, "CORRECTED", task.rationale, lines=len(lines))
    return draft_from_document(lines, image.discussion)
