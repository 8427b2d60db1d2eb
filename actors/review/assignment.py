"""The command that claims, releases or assigns a task, so that two reviewers do not work on the same one."""

from uuid import UUID

from actors.review.permission_facts import check_allowed
from actors.runtime.commands import authorise
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.review.actions import Action
from domain.text.normalisation import check_name
from storage.ledger.change import Change
from storage.models import Grant, Task, Token

_EVENTS = {Action.CLAIM: "CLAIMED", Action.RELEASE: "RELEASED", Action.ASSIGN: "ASSIGNED"}


async def set_assignee(
    services: Services, principal: Principal, action: Action, task_id: UUID | None, to: str | None = None
) -> Task:
    """Claim a task, release it, or assign it, according to `action`. `to` is the assignee's token name."""
    command = await authorise(services, principal, action.role, Task, task_id)
    if to is not None and to != principal.name:
        await _check_reviewer(to, command.corpus.id)

    async def apply(change: Change, task: Task) -> Task:
        await check_allowed(change, principal, task, action)
        await change.update(task, assignee=principal.name if action is Action.CLAIM else to)
        change.note(task, _EVENTS[action], None, assignee=task.assignee)
        return task

    return await command.run(apply)


async def _check_reviewer(name: str, corpus_id: UUID) -> None:
    """Refuse unless an unrevoked token with this name may review in the corpus."""
    token = await Token.get_or_none(name=check_name("A name", name), revoked_at=None)
    grants = Grant.filter(corpus_id=corpus_id, token__name=name).exclude(role=Role.VIEWER)
    if token is None or not (token.admin or await grants.exists()):
        raise Refusal(ErrorCode.INVALID, f"No token named {name!r} may review in this corpus.")
