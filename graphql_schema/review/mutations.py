"""The mutations that decide and assign review tasks, and that override, retry or cancel work."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import Annotated

import strawberry

from actors.review import assignment, decisions
from domain.errors import Refusal
from domain.review.actions import Action
from domain.review.tasks import Decision
from graphql_schema.audit.actions import action_mutation
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.views import ExpectedVersion, Id, IdempotencyKey, parse_id, resolver
from graphql_schema.review.types import Task
from storage import models


@strawberry.type(description="The result of a mutation on a task.")
class TaskPayload:
    task: Task | None = strawberry.field(description="The updated task. Null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")

    @classmethod
    def of(cls, result: models.Task | Refusal) -> TaskPayload:
        if isinstance(result, Refusal):
            return cls(task=None, errors=[UserError.of(result)])
        return cls(task=Task.of(result), errors=[])


@strawberry.type(description="The result of deciding many tasks.")
class TasksPayload:
    results: list[TaskPayload] = strawberry.field(description="The result for each id, in the order given.")
    errors: list[UserError] = strawberry.field(
        description="The errors of all the results, or the reason that no task was tried."
    )


@strawberry.type
class TaskMutations:
    @resolver("Decides a task. If two people decide at once, one gets CONFLICT. Needs REVIEWER.")
    async def resolve_task(
        self,
        info: Info,
        id: Id,
        decision: Annotated[Decision, strawberry.argument("One of the task's `allowedDecisions`.")],
        rationale: Annotated[
            str | None, strawberry.argument("The reason, which the audit trail records.")
        ] = None,
        text: Annotated[str | None, strawberry.argument("For CORRECT: the corrected text.")] = None,
        expected_version: ExpectedVersion = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TaskPayload:
        return await _task_payload(
            decisions.resolve(
                *info.context.caller,
                parse_id(id),
                decision,
                rationale=rationale,
                text=text,
                version=expected_version,
                idempotency_key=idempotency_key,
            )
        )


@strawberry.type
class QueueMutations:
    @resolver(
        "Gives many tasks the same decision. Each succeeds or is refused independently. Needs REVIEWER."
    )
    async def resolve_tasks(
        self,
        info: Info,
        ids: Annotated[
            list[strawberry.ID],
            strawberry.argument(f"The ids of up to {decisions.MAX_TASKS_PER_REQUEST} tasks."),
        ],
        decision: Annotated[
            Decision, strawberry.argument("The decision for every task. It cannot be CORRECT.")
        ],
        rationale: Annotated[
            str | None, strawberry.argument("The reason, which the audit trail records.")
        ] = None,
    ) -> TasksPayload:
        decided, errors = await outcome_of(
            decisions.resolve_many(*info.context.caller, list(map(parse_id, ids)), decision, rationale)
        )
        if decided is None:
            return TasksPayload(results=[], errors=errors)
        results = [TaskPayload.of(each) for each in decided]
        return TasksPayload(results=results, errors=[error for each in results for error in each.errors])

    @resolver(
        "Assigns an unassigned task to the caller. Other reviewers then cannot decide it. Needs REVIEWER."
    )
    async def claim_task(self, info: Info, id: Id) -> TaskPayload:
        return await _set_assignee(info, Action.CLAIM, id)

    @resolver("Unassigns a task. Needs REVIEWER, or MANAGER for somebody else's task.")
    async def release_task(self, info: Info, id: Id) -> TaskPayload:
        return await _set_assignee(info, Action.RELEASE, id)

    @resolver("Assigns a task to a reviewer, replacing any current assignee. Needs MANAGER.")
    async def assign_task(
        self, info: Info, id: Id, to: Annotated[str, strawberry.argument("The name of the reviewer's token.")]
    ) -> TaskPayload:
        return await _set_assignee(info, Action.ASSIGN, id, to)


@strawberry.type
class RecoveryMutations:
    force_ready = action_mutation(
        Action.FORCE_READY, "Makes a document READY as it is, until it is reprocessed."
    )
    retry = action_mutation(
        Action.RETRY,
        "Resumes a FAILED document, image, description or chart from where it failed. After a rollback, "
        "returns it to its earlier state instead.",
    )
    cancel = action_mutation(
        Action.CANCEL,
        "Stops a graph run, a document, or a job's unsettled documents. Cancelled documents become FAILED.",
    )


async def _set_assignee(info: Info, action: Action, id_: str, to: str | None = None) -> TaskPayload:
    return await _task_payload(assignment.set_assignee(*info.context.caller, action, parse_id(id_), to))


async def _task_payload(command: Awaitable[models.Task]) -> TaskPayload:
    row, errors = await outcome_of(command)
    return TaskPayload(task=Task.of(row) if row else None, errors=errors)
