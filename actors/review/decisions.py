"""A person's answer to a task, and how it moves the pipeline on."""

from collections.abc import Sequence
from uuid import UUID

from actors.figures import descriptions, diagrams, images, interpretation, verification
from actors.reprocessing import start
from actors.review.permissions import DirectRows, check_allowed, correction_obstacle, permissions_of
from actors.runtime.commands import Idempotency, authorise, check_version
from actors.runtime.services import Services
from domain.access.roles import NOBODY, Principal, Role
from domain.audit.events import Relation, Trigger, digest
from domain.documents.states import DocumentState
from domain.errors import ErrorCode, Refusal
from domain.figures.classification import Rule, Verdict
from domain.figures.descriptions import Draft, corrected_lines, extracted
from domain.figures.images import DiagramType
from domain.figures.states import DescriptionState, ImageState
from domain.review.actions import Action
from domain.review.states import TaskStatus
from domain.review.tasks import ABOUT_CLASS, Decision, TaskType
from domain.text.normalisation import normalise
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Comparison, Description, Diagram, Document, Image, Task

MOST_AT_ONCE = 500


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
    command = await authorise(services, principal, Action.DECIDE.role, Task, task_id, Trigger.HITL)
    rationale, text = normalise(rationale or "") or None, normalise(text or "") or None
    command.target.decision_rules.check(decision, rationale, text)

    async def apply(change: Change, task: Task) -> Task:
        _check_open(task)  # Before the version, since who decided it is the more useful answer.
        check_version(task, version)
        await check_allowed(change, principal, task, Action.DECIDE)
        if text and (obstacle := await correction_obstacle(DirectRows(), task, principal)):
            raise Refusal(ErrorCode.FORBIDDEN, obstacle)
        await _decide(change, task, decision, rationale, text)
        await _follow_up(change, services, task)
        return task

    asked = digest("resolve", task_id, decision, rationale, text)
    return await command.run(apply, idempotency=Idempotency(idempotency_key, asked, Task))


async def resolve_many(
    services: Services,
    principal: Principal,
    ids: Sequence[UUID | None],
    decision: Decision,
    rationale: str | None,
) -> list[Task | Refusal]:
    """Each stands or is refused by itself, so one conflict does not undo a dozen decisions."""
    if not 1 <= len(ids) <= MOST_AT_ONCE:
        raise Refusal(ErrorCode.INVALID, f"Give 1 to {MOST_AT_ONCE} tasks.")
    results: list[Task | Refusal] = []
    for id_ in ids:
        try:
            results.append(await resolve(services, principal, id_, decision, rationale=rationale))
        except Refusal as refusal:
            results.append(refusal)
    return results


def _check_open(task: Task) -> None:
    if task.state is not TaskStatus.OPEN:
        how = (
            f"decided this task: {task.decision}" if task.decision else f"closed this task: {task.rationale}"
        )
        raise Refusal(ErrorCode.CONFLICT, f"{task.ended_by} has already {how}")


async def _decide(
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


async def _follow_up(change: Change, services: Services, task: Task) -> None:
    if task.image_id:
        await _settle_image(change, services, task)
    elif task.correction:
        await _take_in_page(change, task)
    await change.enqueue_for_document(Step.EVALUATE, task.document_id)


async def _take_in_page(change: Change, task: Task) -> None:
    """The text is assembled anew with the typed page in it, which moves every later offset."""
    document = await Document.get(id=task.document_id)
    (await permissions_of(DirectRows(), document, NOBODY)).check(Action.REPROCESS, Role.MANAGER)
    await start.reprocess_document(change, document, f"Page {task.page} has been typed in.", keeps_pages=True)


async def _settle_image(change: Change, services: Services, task: Task) -> None:
    image = await Image.get(id=task.image_id)
    if reason := await _reason_to_ignore(change, task, image):
        for each in (*await _copies_of_ornament(image), image):
            await images.ignore(change, each, reason, by=task.ended_by)
    elif task.type in ABOUT_CLASS:
        description = await Description.get(id=task.description_id)
        await interpretation.continue_after_classification(
            change, image, description, task.rationale, services.review_critical
        )
    elif task.type is TaskType.APPROVE_DUPLICATE:
        await _settle_duplicate(change, task, image)
    else:
        await _settle_description(change, task, image)


async def _copies_of_ornament(image: Image) -> list[Image]:
    """Or the same logo would be asked about once for each document."""
    if image.diagram_type is not DiagramType.DECORATIVE:
        return []
    copies = Image.filter(diagram_id=image.diagram_id, state=ImageState.DUPLICATE_LINKED, label=None)
    return await copies.exclude(rule=Rule.PERSON).filter(document__state__not=DocumentState.REPROCESSING)


async def _reason_to_ignore(change: Change, task: Task, image: Image) -> str | None:
    """Records the class that the person chose, if the task asked for one."""
    chosen = None
    if task.type is TaskType.MARK_IGNORE:
        chosen = image.diagram_type if task.decision is Decision.REJECT else DiagramType.DECORATIVE
    elif task.type is TaskType.CLASSIFY_DIAGRAM and task.decision is not Decision.IGNORE:
        chosen = DiagramType(task.correction.upper()) if task.correction else image.diagram_type
    reason = task.rationale or f"{task.ended_by} classed it as {chosen}."
    if chosen:
        await images.record_class(change, image, Verdict(chosen, Rule.PERSON, reason))
    return reason if chosen is DiagramType.DECORATIVE or task.decision is Decision.IGNORE else None


async def _settle_duplicate(change: Change, task: Task, image: Image) -> None:
    candidate = await Image.get(id=task.candidate_id)
    if task.decision is Decision.REJECT:
        await diagrams.mark_different(change, image, candidate)
        await diagrams.check_again(change, image, task.rationale)
        await diagrams.release_twins(change, image)
        return
    if candidate.diagram_id in await verification.diagrams_of_other_labels(image):
        raise Refusal(
            ErrorCode.CONFLICT,
            "Another figure of this document, under another label, already shares that diagram. "
            "REJECT this one, or unlink the other first.",
        )
    diagram = await Diagram.get(id=candidate.diagram_id)
    comparison = await Comparison.get(id=task.comparison_id)
    await diagrams.link(change, image, diagram, comparison, task.rationale)


async def _settle_description(change: Change, task: Task, image: Image) -> None:
    description = await Description.get(id=task.description_id)
    diagram = await Diagram.get(id=description.diagram_id)
    if task.decision is Decision.REJECT and task.has_fallback:
        await descriptions.reject(change, description, f"{task.ended_by} kept the earlier description.")
        await descriptions.ask_if_reused(change, diagram)
        return
    if task.correction and task.type is TaskType.VERIFY_OCR:
        description = await descriptions.write(change, diagram, image, await _with_lines(change, task, image))
    elif task.correction:
        description = await descriptions.rewrite(change, diagram, description, task.correction)
    change.link(task, Relation.ANSWERED, description)
    # To say that its words were read right is not to vouch for its description.
    vouches = task.type in (TaskType.WRITE_DESCRIPTION, TaskType.APPROVE_CANONICALIZATION)
    if description.state is DescriptionState.DRAFT:
        approved_by = task.ended_by if vouches else None
        await descriptions.adopt(change, diagram, description, approved_by, task.rationale)
    else:
        await change.update(description, approved_by=task.ended_by)
        change.note(description, "APPROVED", task.rationale)
    if image.state is ImageState.NEEDS_HITL:
        await diagrams.finish(change, image, task.rationale)


async def _with_lines(change: Change, task: Task, image: Image) -> Draft:
    lines = corrected_lines(image.read or (), task.correction or "")
    await change.update(image, lines=Image.encode_lines(lines), lines_corrected_by=task.ended_by)
    change.note(image, "CORRECTED", task.rationale, lines=len(lines))
    return extracted(lines, image.discussion)
