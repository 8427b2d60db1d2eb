"""The one way to run a person's command: authorise it, lock its corpus, audit it, and apply it only once.

A command function calls `authorise`, does any slow work that needs no lock, and then gives its changes to
`Command.run`:

    command = await authorise(services, principal, Role.REVIEWER, Evidence, evidence_id)

    async def apply(change: Change, evidence: Evidence) -> Evidence: ...

    return await command.run(apply, version=version)
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast
from uuid import UUID

from actors.runtime.pending_files import PendingFiles
from actors.runtime.services import Services, caused_by
from domain.access.roles import Principal, Role
from domain.audit.events import Cause, Trigger
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import check_name
from storage.ledger.change import Change
from storage.models import Corpus, Entity, Receipt, Stateful, Table
from storage.queries import corpora

Target = TypeVar("Target", bound=Entity | Corpus)
Row = TypeVar("Row", bound=Entity)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Idempotency:
    """A caller's idempotency key, which makes a request that is sent twice take effect once.

    A key is scoped to one caller and one corpus. With a key of None, requests are not deduplicated.
    """

    key: str | None
    digest: str
    """A hash of the whole request, which detects a key that is reused for a different request.

    The hash is stored with the key, so a command must never change how it is computed.
    """
    result_model: type[Table]
    """The table of the row that the command returns. A repeated request gets the same row."""

    def __post_init__(self) -> None:
        check_key(self.key)

    async def earlier_result(self, change: Change) -> Any:
        """Return the row that this request produced before, or None.

        Refuse if the key was used for a different request.
        """
        if self.key is None:
            return None
        receipt = await Receipt.get_or_none(
            corpus_id=change.corpus.id, actor=change.cause.actor, key=self.key
        )
        if receipt and receipt.request_digest != self.digest:
            raise Refusal(ErrorCode.CONFLICT, "This idempotency key was used for a different request.")
        return await self._result_of(receipt) if receipt else None

    async def earlier_result_anywhere(self, actor: str) -> Any:
        """Return the row that this request produced before in any corpus, or None.

        This serves a request whose target has been purged, so that its corpus is unknown.
        """
        receipts = Receipt.filter(actor=actor, key=self.key, request_digest=self.digest)
        receipt = await receipts.first() if self.key else None
        return await self._result_of(receipt) if receipt else None

    async def save_receipt(self, change: Change, result: Any) -> None:
        """Store a `Receipt` that maps the idempotency key to the result. Do nothing if there is no key."""
        if self.key is not None:
            await Receipt.create(
                corpus_id=change.corpus.id,
                actor=change.cause.actor,
                key=self.key,
                request_digest=self.digest,
                result_id=result.id,
            )

    async def _result_of(self, receipt: Receipt) -> Table:
        if result := await self.result_model.get_or_none(id=receipt.result_id):
            return result
        raise Refusal(ErrorCode.NOT_FOUND, "What this request made has since been purged.")


@dataclass(frozen=True)
class Command(Generic[Target]):
    """An authorised request, ready to run. Get one from `authorise` or `authorise_in_corpus`."""

    services: Services
    corpus: Corpus
    target: Target
    """The entity or corpus to act on, as it was loaded before any lock was taken."""
    cause: Cause
    """The caller and the trigger, which every event of the command records."""

    async def run(
        self,
        apply: Callable[[Change, Target], Awaitable[Result]],
        *,
        version: int | None = None,
        idempotency: Idempotency | None = None,
        files: PendingFiles | None = None,
        afterwards: Callable[[], Awaitable[None]] | None = None,
    ) -> Result:
        """Call `apply` in one ledger transaction, and return its result.

        The target is first reloaded under the corpus's lock, and the command is refused if its version
        differs from `version`. With `idempotency`, a repeated request returns the earlier result, and `apply`
        is not called. `files` are newly stored files that the change will refer to.

        `afterwards` runs after the commit, for work that is too long for the transaction. The idempotency key
        is recorded only after that work, so sending an interrupted request again finishes it.
        """
        ledger = self.services.ledger
        async with files.change(self.cause) if files else ledger.change(self.corpus.id, self.cause) as change:
            if idempotency and (earlier := await idempotency.earlier_result(change)):
                return cast(Result, earlier)
            target = await self._reload(change)
            if isinstance(target, Stateful):
                check_version(target, version)
            result = await apply(change, target)
            if idempotency and not afterwards:
                await idempotency.save_receipt(change, result)
        if afterwards:
            await afterwards()
            async with ledger.change(self.corpus.id, self.cause) as change:
                if idempotency and not await idempotency.earlier_result(change):
                    await idempotency.save_receipt(change, result)
        return result

    async def _reload(self, change: Change) -> Target:
        target: Entity | Corpus = self.target
        return cast(
            Target, await target.with_corpus(target.id) if isinstance(target, Entity) else change.corpus
        )


async def authorise(
    services: Services,
    principal: Principal,
    role: Role,
    model: type[Row],
    id_: UUID | None,
    trigger: Trigger = Trigger.MANUAL,
) -> Command[Row]:
    """Load the entity with this id, and return a `Command` on it.

    Refuse if there is no such entity, or if the caller lacks the role in its corpus.
    """
    return authorise_loaded(services, principal, role, await model.with_corpus(id_), trigger)


def authorise_loaded(
    services: Services, principal: Principal, role: Role, entity: Row, trigger: Trigger = Trigger.MANUAL
) -> Command[Row]:
    """Return a `Command` on an entity that was loaded with its corpus. Refuse a caller without the role."""
    principal.require(role, entity.corpus.name)
    return Command(services, entity.corpus, entity, caused_by(principal, trigger))


async def authorise_in_corpus(
    services: Services,
    principal: Principal,
    role: Role,
    name: str,
    trigger: Trigger = Trigger.MANUAL,
    *,
    check: Callable[[], None] | None = None,
    find: Callable[[str], Awaitable[Corpus]] = corpora.named,
) -> Command[Corpus]:
    """Return a `Command` on the named corpus. Refuse unless the caller has the role in it.

    `find` looks the corpus up, and may create it. `check` runs before `find` to refuse bad arguments, so that
    a refused request leaves no empty corpus behind.
    """
    principal.require(role, name)
    if check:
        check()
    corpus = await find(name)
    return Command(services, corpus, corpus, caused_by(principal, trigger))


def check_key(key: str | None) -> None:
    """Refuse an idempotency key that is not a valid name. None is allowed."""
    if key is not None:
        check_name("An idempotency key", key)


def check_version(entity: Stateful, expected: int | None) -> None:
    """Refuse if the entity has changed since the caller saw it. An `expected` of None skips the check."""
    if expected not in (None, entity.version):
        raise Refusal(
            ErrorCode.CONFLICT,
            f"The {entity.machine.subject} has changed: it is {entity.state} at version {entity.version}, "
            f"not {expected}. Look at it again.",
        )
