"""Who has a task, so that two reviewers do not work on the same one."""

from uuid import UUID

from actors import acts
from actors.services import Services, caused_by
from domain.access import Principal, Role
from domain.actions import Action
from domain.errors import ErrorCode, Refusal
from domain.states import Trigger
from domain.text import check_name
from storage.models import Grant, Task, Token

_EVENTS = {Action.CLAIM: "CLAIMED", Action.RELEASE: "RELEASED", Action.ASSIGN: "ASSIGNED"}


async def hand(
    services: Services, principal: Principal, action: Action, task_id: UUID | None, to: str | None = None
) -> Task:
    """CLAIM, RELEASE, or ASSIGN `to` the holder of a token."""
    found = await Task.with_corpus(task_id)
    principal.require(action.role, found.corpus.name)
    if to is not None and to != principal.name:
        await _check_reviewer(to, found.corpus_id)
    async with services.ledger.change(found.corpus_id, caused_by(principal, Trigger.MANUAL)) as change:
        task = await Task.with_corpus(task_id)
        await acts.admit(change, principal, task, action, None)
        await change.update(task, assignee=principal.name if action is Action.CLAIM else to)
        change.note(task, _EVENTS[action], None, assignee=task.assignee)
    return task


async def _check_reviewer(name: str, corpus_id: UUID) -> None:
    token = await Token.get_or_none(name=check_name("A name", name), revoked_at=None)
    grants = Grant.filter(corpus_id=corpus_id, token__name=name).exclude(role=Role.VIEWER)
    if token is None or not (token.admin or await grants.exists()):
        raise Refusal(ErrorCode.INVALID, f"No token named {name!r} may review in this corpus.")
