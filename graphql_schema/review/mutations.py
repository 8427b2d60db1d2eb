"""The mutations for review tasks and recovery."""

from __future__ import annotations

from typing import Annotated

import strawberry

from actors.review import assignment, decisions
from domain.errors import Refusal
from domain.review.actions import Action
from domain.review.tasks import Decision
from graphql_schema.audit.actions import action_mutation
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError
from graphql_schema.core.views import Id, IdempotencyKey, Version, parse_id, resolver
from graphql_schema.review.types import Task
from storage import models


@strawberry.type
class RecoveryMutations:
    force_ready = action_mutation(
        Action.FORCE_READY, "Makes a document READY as it is, until it is reprocessed."
    )
    retry = action_mutation(
        Action.RETRY,
        "Takes a FAILED document, image, description or chart on from where it failed, or after a "
        "rollback, back to its earlier state.",
    )
    cancel = action_mutation(
        Action.CANCEL, "Stops a graph run; or a document or a job's unsettled ones, which become FAILED."
    )


@strawberry.type(description="The result of deciding many tasks.")
class TasksPayload:
    results: list[TaskPayload] = strawberry.field(description="One for each id, in order.")
    errors: list[UserError] = strawberry.field(description="All of theirs, or why none was tried.")


@strawberry.type
class QueueMutations:
    @resolver("Gives many tasks one decision. Each stands or is refused by itself. Needs REVIEWER.")
    async def resolve_tasks(
        self,
        info: Info,
        ids: Annotated[list[strawberry.ID], strawberry.argument(f"Up to {decisions.MOST_AT_ONCE} tasks.")],
        decision: Annotated[Decision, strawberry.argument("Any but CORRECT.")],
        rationale: Annotated[str | None, strawberry.argument("Why. It goes into the audit trail.")] = None,
    ) -> TasksPayload:
        services, principal = info.context.services, info.context.principal
        try:
            decided = await decisions.resolve_many(
                services, principal, list(map(parse_id, ids)), decision, rationale
            )
        except Refusal as refusal:
            return TasksPayload(results=[], errors=[UserError.of(refusal)])
        results = [TaskPayload.of(each) for each in decided]
        return TasksPayload(results=results, errors=[error for each in results for error in each.errors])

    @resolver("Takes a task that nobody has. Other reviewers then cannot decide it. Needs REVIEWER.")
    async def claim_task(self, info: Info, id: Id) -> TaskPayload:
        return await _set_assignee(info, Action.CLAIM, id)

    @resolver("Puts a task back. Needs REVIEWER, or MANAGER for somebody else's.")
    async def release_task(self, info: Info, id: Id) -> TaskPayload:
        return await _set_assignee(info, Action.RELEASE, id)

    @resolver("Gives a task to a reviewer, whoever has it. Needs MANAGER.")
    async def assign_task(
        self, info: Info, id: Id, to: Annotated[str, strawberry.argument("The name of their token.")]
    ) -> TaskPayload:
        return await _set_assignee(info, Action.ASSIGN, id, to)


async def _set_assignee(info: Info, action: Action, id_: str, to: str | None = None) -> TaskPayload:
    try:
        task = await assignment.set_assignee(*info.context.caller, action, parse_id(id_), to)
    except Refusal as refusal:
        return TaskPayload.of(refusal)
    return TaskPayload.of(task)


@strawberry.type(description="The result of a mutation on a task.")
class TaskPayload:
    task: Task | None = strawberry.field(description="The task as it now is; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")

    @classmethod
    def of(cls, result: models.Task | Refusal) -> TaskPayload:
        if isinstance(result, Refusal):
            return cls(task=None, errors=[UserError.of(result)])
        return cls(task=Task.of(result), errors=[])


@strawberry.type
class TaskMutations:
    @resolver("Decides a task. Needs REVIEWER. Of two people at once, one gets CONFLICT.")
    async def resolve_task(
        self,
        info: Info,
        id: Id,
        decision: Annotated[Decision, strawberry.argument("One of the task's `allowedDecisions`.")],
        rationale: Annotated[str | None, strawberry.argument("Why. It goes into the audit trail.")] = None,
        text: Annotated[str | None, strawberry.argument("For CORRECT: the right text.")] = None,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TaskPayload:
        try:
            task = await decisions.resolve(
                *info.context.caller,
                parse_id(id),
                decision,
                rationale=rationale,
                text=text,
                version=expected_version,
                idempotency_key=idempotency_key,
            )
        except Refusal as refusal:
            return TaskPayload.of(refusal)
        return TaskPayload.of(task)
