"""Runs a person's direct action on an entity, such as retry or abort. `_EFFECTS` says what each one does."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import UUID

from actors.audit import purge
from actors.charts import proposals
from actors.figures import commands as figures
from actors.graph import runs
from actors.reprocessing import deadline, rollback, start
from actors.review import cancel, override, retry
from actors.review.permission_facts import check_allowed
from actors.runtime.commands import Idempotency, authorise_loaded
from actors.runtime.services import Services
from domain.access.roles import Principal
from domain.audit.events import digest
from domain.errors import ErrorCode, Refusal
from domain.review.actions import Action, check_reason
from domain.text.normalisation import normalise
from storage.ledger.change import Change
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

Effect = Callable[..., Awaitable[Stateful | Corpus | None]]
"""A function that carries out an action, given the change, the entity, the reason and any options.

If it returns a row, the action's result is the event about that row and not about the entity.
"""

_EFFECTS: dict[type[Stateful], dict[Action, Effect]] = {
    Document: {
        Action.FORCE_READY: override.force_ready,
        Action.RETRY: retry.retry_document,
        Action.CANCEL: cancel.cancel_document,
        Action.REPROCESS: start.reprocess_document,
        Action.EXTEND: deadline.extend,
        Action.ABORT: rollback.abort,
        Action.PURGE: purge.purge,
    },
    Image: {
        Action.IGNORE: figures.ignore,
        Action.RESTORE: figures.restore,
        Action.RECLASSIFY: figures.reclassify,
        Action.UNLINK: figures.unlink,
        Action.PROMOTE: figures.promote,
        Action.RETRY: retry.retry_image,
        Action.REPROCESS: start.reprocess_image,
        Action.EXTEND: deadline.extend,
        Action.ABORT: rollback.abort,
    },
    Description: {
        Action.EDIT: figures.edit,
        Action.RETRY: retry.retry_description,
        Action.REPROCESS: start.reprocess_description,
        Action.EXTEND: deadline.extend,
        Action.ABORT: rollback.abort,
    },
    Job: {Action.CANCEL: cancel.record_job_cancelled},
    GraphRun: {Action.PAUSE: runs.pause, Action.RESUME: runs.resume, Action.CANCEL: runs.cancel},
    Chart: {Action.RETRY: proposals.queue_proposals},
    Task: {},  # Its actions are commands of their own, in `decisions` and `assignment`.
}


@dataclass(frozen=True)
class ActionRequest:
    """A person's request to take one action on the entity with this id."""

    action: Action
    id: UUID | None
    reason: str
    version: int | None = None
    """The version of the entity that the person saw. If given, the action is refused once that changes."""
    idempotency_key: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The extra arguments for the action, such as `hours` for EXTEND.

    Their names go into the stored idempotency hash, so they must not be renamed.
    """

    @property
    def idempotency(self) -> Idempotency:
        request_digest = digest(self.action, self.id, normalise(self.reason), dict(self.options))
        return Idempotency(self.idempotency_key, request_digest, AuditEvent)


async def perform(services: Services, principal: Principal, request: ActionRequest) -> AuditEvent:
    """Carry out a person's action on an entity, and return the audit event that records it.

    If the entity changed state, that is the event returned. Refuse an action that is not allowed.
    """
    found = await _find_entity(request.id)
    if found is None:
        return await _replay(principal, request)
    command = authorise_loaded(services, principal, request.action.role, found)
    reason = check_reason(request.reason)

    async def apply(change: Change, entity: Stateful) -> AuditEvent:
        await check_allowed(change, principal, entity, request.action)
        result = await _EFFECTS[type(entity)][request.action](change, entity, reason, **request.options)
        return change.event_of(result or entity)

    afterwards = None
    # A job's only action is CANCEL, and cancelling all its documents is too much for one transaction.
    if isinstance(found, Job):
        afterwards = partial(cancel.cancel_documents, services.ledger, command.cause, found, reason)
    return await command.run(
        apply, version=request.version, idempotency=request.idempotency, afterwards=afterwards
    )


async def _find_entity(id_: UUID | None) -> Stateful | None:
    """Return the entity with this id, with its corpus, if it is of a model that takes actions."""
    for model in _EFFECTS if id_ else ():
        if found := await model.filter(id=id_).select_related("corpus").first():
            return found
    return None


async def _replay(principal: Principal, request: ActionRequest) -> AuditEvent:
    """Return the original event for a repeated action whose entity has been purged, or else refuse."""
    event: AuditEvent | None = await request.idempotency.earlier_result_anywhere(principal.name)
    if event is None and request.action is Action.PURGE and principal.admin:
        event = await purge.unfinished_event(request.id)
    if event is None:
        raise Refusal(
            ErrorCode.NOT_FOUND,
            "There is no document, image, description, job, chart or graph run with that id.",
        )
    principal.require(request.action.role, (await Corpus.get(id=event.corpus_id)).name)
    return event
