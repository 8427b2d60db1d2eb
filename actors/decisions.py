"""A person's answer to a task, and how it moves the pipeline on."""

from collections.abc import Sequence
from uuid import UUID

from actors import acts, comparing, descriptions, diagrams, images, interpreting, reprocessing
from actors.receipts import Request
from actors.services import Services, caused_by
from actors.situations import Fresh, correction_obstacle, situation
from domain.access import NOBODY, Principal, Role
from domain.actions import Action
from domain.audit import Relation, digest
from domain.classifying import Rule, Verdict
from domain.descriptions import LONGEST_DESCRIPTION, Draft, corrected_lines, extracted
from domain.errors import ErrorCode, Refusal
from domain.figures import DiagramType
from domain.states import DescriptionState, DocumentState, ImageState, TaskStatus, Trigger
from domain.tasks import ABOUT_CLASS, Decision, TaskType
from domain.text import normalise
from domain.work import Step
from storage.ledger import Change
from storage.models import Comparison, Description, Diagram, Document, Image, Task

LONGEST_RATIONALE = 10_000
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
    found = await Task.with_corpus(task_id)
    principal.require(Role.REVIEWER, found.corpus.name)
    rationale, text = normalise(rationale or "") or None, normalise(text or "") or None
    _check(found, decision, rationale, text)
    request = Request(idempotency_key, digest("resolve", task_id, decision, rationale, text))
    async with services.ledger.change(found.corpus_id, caused_by(principal, Trigger.HITL)) as change:
        task = await Task.get(id=task_id)  # Again, now that nobody else can decide it.
        if not await request.earlier_result(change):
            _check_open(task)
            await acts.admit(change, principal, task, Action.DECIDE, version)
            if text and (obstacle := await correction_obstacle(Fresh(), task, principal)):
                raise Refusal(ErrorCode.FORBIDDEN, obstacle)
            await _decide(change, task, decision, rationale, text)
            await _follow_up(change, services, task)
            await request.record(change, task.id)
    return task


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


def _check(task: Task, decision: Decision, rationale: str | None, text: str | None) -> None:
    if decision not in task.decisions:
        raise Refusal(ErrorCode.INVALID, f"This task takes {' or '.join(task.decisions)}, not {decision}.")
    if text and decision is not Decision.CORRECT:
        raise Refusal(ErrorCode.INVALID, "Only CORRECT takes a text. Give reasons as the rationale.")
    if decision is Decision.CORRECT and not text:
        raise Refusal(ErrorCode.INVALID, "CORRECT needs the right text.")
    if text and task.type is TaskType.CLASSIFY_DIAGRAM and text.upper() not in DiagramType.__members__:
        raise Refusal(ErrorCode.INVALID, f"The text must be {' or '.join(DiagramType)}.")
    if decision is Decision.IGNORE and not rationale:
        raise Refusal(ErrorCode.INVALID, "IGNORE needs a rationale.")
    if len(rationale or "") > LONGEST_RATIONALE or len(text or "") > LONGEST_DESCRIPTION:
        raise Refusal(
            ErrorCode.INVALID, f"A rationale or a text has at most {LONGEST_RATIONALE:,} characters."
        )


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
    (await situation(Fresh(), document, NOBODY)).check(Action.REPROCESS, Role.MANAGER)
    await reprocessing.begin(change, document, f"Page {task.page} has been typed in.", keeps_pages=True)


async def _settle_image(change: Change, services: Services, task: Task) -> None:
    image = await Image.get(id=task.image_id)
    if reason := await _reason_to_ignore(change, task, image):
        for each in (*await _copies_of_ornament(image), image):
            await images.ignore(change, each, reason, by=task.ended_by)
    elif task.type in ABOUT_CLASS:
        description = await Description.get(id=task.description_id)
        await interpreting.go_on_once_classed(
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
        await diagrams.part(change, image, candidate)
        await diagrams.check_again(change, image, task.rationale)
        await diagrams.release_twins(change, image)
        return
    if candidate.diagram_id in await comparing.diagrams_of_other_labels(image):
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
        await descriptions.turn_down(change, description, f"{task.ended_by} kept the earlier description.")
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
