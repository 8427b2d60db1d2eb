"""The one way in which a person acts on an entity directly: with a role, a reason, and a record."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from actors import curating, documents, purging, reprocessing, retrying
from actors.graph import runs
from actors.receipts import Request
from actors.services import Services, caused_by
from actors.situations import Fresh, situation
from domain.access import Principal
from domain.actions import Action, check_reason
from domain.audit import digest
from domain.errors import ErrorCode, Refusal
from domain.states import Trigger
from domain.text import normalise
from storage.ledger import Change
from storage.models import (
    AuditEvent,
    Chart,
    Corpus,
    Description,
    Document,
    GraphRun,
    Image,
    Job,
    Stateful,
    Task,
)

_SUBJECTS: tuple[type[Stateful], ...] = (Document, Image, Description, Job, Task, GraphRun, Chart)

# Each takes the change, the entity and the reason, and may return another for the event to be about.
_EFFECTS: dict[Action, Callable[..., Awaitable[Stateful | Corpus | None]]] = {
    Action.IGNORE: curating.ignore,
    Action.RESTORE: curating.restore,
    Action.RECLASSIFY: curating.reclassify,
    Action.UNLINK: curating.unlink,
    Action.PROMOTE: curating.promote,
    Action.EDIT: curating.edit,
    Action.FORCE_READY: documents.force_ready,
    Action.RETRY: retrying.retry,
    Action.CANCEL: retrying.cancel,
    Action.PAUSE: runs.pause,
    Action.RESUME: runs.resume,
    Action.REPROCESS: reprocessing.begin,
    Action.EXTEND: reprocessing.extend,
    Action.ABORT: reprocessing.abort,
    Action.PURGE: purging.purge,
}


@dataclass(frozen=True)
class Act:
    """`version`, if given, is the entity's as the person saw it."""

    action: Action
    id: UUID | None
    reason: str
    version: int | None = None
    idempotency_key: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def request(self) -> Request:
        asked = digest(self.action, self.id, normalise(self.reason), dict(self.options))
        return Request(self.idempotency_key, asked)


async def perform(services: Services, principal: Principal, act: Act) -> AuditEvent:
    """Returns the event that records it: the entity's change of state, if it made one."""
    found = await _subject(act.id)
    if found is None:
        return await _replay(principal, act)
    principal.require(act.action.role, found.corpus.name)
    reason = check_reason(act.reason)
    request, cause = act.request, caused_by(principal, Trigger.MANUAL)
    async with services.ledger.change(found.corpus_id, cause) as change:
        if event_id := await request.earlier_result(change):
            return await AuditEvent.get(id=event_id)
        entity = await type(found).with_corpus(found.id)  # Again, now that nobody else can change it.
        await admit(change, principal, entity, act.action, act.version)
        made = await _EFFECTS[act.action](change, entity, reason, **act.options)
        event = change.event_of(made or entity)
        if not isinstance(entity, Job):
            await request.record(change, event.id)
            return event
    # Cancelling a job is too much for one transaction. Its receipt comes last, so that if it is cut off,
    # sending it again cancels the rest.
    await retrying.cancel_documents(services.ledger, cause, entity, reason)
    async with services.ledger.change(found.corpus_id, cause) as change:
        if not await request.earlier_result(change):
            await request.record(change, event.id)
    return event


async def admit(
    change: Change, principal: Principal, entity: Stateful, action: Action, version: int | None
) -> None:
    if version not in (None, entity.version):
        raise Refusal(
            ErrorCode.CONFLICT,
            f"The {entity.machine.subject} has changed: it is {entity.state} at version {entity.version}, "
            f"not {version}. Look at it again.",
        )
    (await situation(Fresh(), entity, principal)).check(action, principal.role_in(change.corpus.name))


async def _subject(id_: UUID | None) -> Stateful | None:
    for model in _SUBJECTS if id_ else ():
        if found := await model.filter(id=id_).select_related("corpus").first():
            return found
    return None


async def _replay(principal: Principal, act: Act) -> AuditEvent:
    """Answer an act whose subject has been purged since, or by it, with the event that it made."""
    event = None
    if event_id := await act.request.result_in_any_corpus(principal.name):
        event = await AuditEvent.get(id=event_id)
    elif act.action is Action.PURGE and principal.admin:
        event = await purging.unfinished_event(act.id)
    if event is None:
        raise Refusal(
            ErrorCode.NOT_FOUND,
            "There is no document, image, description, job, chart or graph run with that id.",
        )
    principal.require(act.action.role, (await Corpus.get(id=event.corpus_id)).name)
    return event
