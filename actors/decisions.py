"""A person's answer to a task, and how it moves the pipeline on."""

from uuid import UUID

from actors import diagrams
from actors.receipts import Request
from actors.services import Services, caused_by
from domain.access import Principal, Role
from domain.audit import digest
from domain.errors import ErrorCode, Refusal
from domain.states import ImageState, TaskStatus, Trigger
from domain.tasks import DECISIONS, Decision, TaskType
from domain.text import normalise
from domain.work import Step
from storage.ledger import Change
from storage.models import Diagram, Image, Task

LONGEST_RATIONALE = 10_000


async def resolve(
    services: Services,
    principal: Principal,
    task_id: UUID | None,
    decision: Decision,
    *,
    rationale: str | None = None,
    text: str | None = None,
    idempotency_key: str | None = None,
) -> Task:
    found = await Task.with_corpus(task_id)
    principal.require(Role.REVIEWER, found.corpus.name)
    rationale = normalise(rationale or "") or None
    _check(found, decision, rationale, text)
    request = Request(idempotency_key, digest("resolve", task_id, decision, rationale))
    async with services.ledger.change(found.corpus_id, caused_by(principal, Trigger.HITL)) as change:
        task = await Task.get(id=task_id)  # Again, now that nobody else can decide it.
        if not await request.earlier_result(change):
            await _decide(change, task, decision, rationale)
            await request.record(change, task.id)
    return task


def _check(task: Task, decision: Decision, rationale: str | None, text: str | None) -> None:
    allowed = DECISIONS[task.type]
    if decision not in allowed:
        raise Refusal(ErrorCode.INVALID, f"This task takes {' or '.join(allowed)}, not {decision}.")
    if text and decision is not Decision.CORRECT:
        raise Refusal(ErrorCode.INVALID, "Only CORRECT takes a text. Give reasons as the rationale.")
    if decision is Decision.IGNORE and not rationale:
        raise Refusal(ErrorCode.INVALID, "IGNORE needs a rationale.")
    if len(rationale or "") > LONGEST_RATIONALE:
        raise Refusal(ErrorCode.INVALID, f"A rationale has at most {LONGEST_RATIONALE:,} characters.")


async def _decide(change: Change, task: Task, decision: Decision, rationale: str | None) -> None:
    if task.state is not TaskStatus.OPEN:
        how = (
            f"decided this task: {task.decision}" if task.decision else f"closed this task: {task.rationale}"
        )
        raise Refusal(ErrorCode.CONFLICT, f"{task.ended_by} has already {how}")
    await change.move(
        task,
        TaskStatus.RESOLVED,
        rationale,
        {"decision": decision},
        decision=decision,
        rationale=rationale,
        ended_by=change.cause.actor,
        ended_at=change.now,
    )
    if task.type is TaskType.APPROVE_DUPLICATE:
        await _settle_duplicate(change, task)
    await change.enqueue_for_document(Step.EVALUATE, task.document_id)


async def _settle_duplicate(change: Change, task: Task) -> None:
    image = await Image.get(id=task.image_id)
    if task.decision is Decision.APPROVE:
        diagram = await Diagram.get(id=(await Image.get(id=task.candidate_id)).diagram_id)
        await diagrams.link(change, image, diagram, task.similarity, task.rationale)
    elif task.decision is Decision.REJECT:
        await diagrams.check_again(change, image, task.rationale)
        await diagrams.release_twins(change, image)
    else:
        await diagrams.advance(
            change, image, ImageState.IGNORED, task.rationale, ignored_reason=task.rationale
        )
