"""Writes and verifies the access log, the hash chain that records every change to tokens and roles."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Any

from tortoise.expressions import F

from domain.access.log import LOG_ID, AccessChange, Entry, TokenAccess, describe_differences, replay
from domain.access.roles import Role
from domain.audit.events import GENESIS, Cause
from domain.errors import ErrorCode, Refusal
from storage.database import snapshot, transaction
from storage.ledger.change import Ledger
from storage.models import AccessEvent, AccessLog, Grant, Token

_HEAD_MISSING = "The access log's head has been removed."


class Recorder:
    """A writer of access log entries, inside the transaction that changes access. See `recording`."""

    def __init__(self, log: AccessLog, cause: Cause, now: datetime) -> None:
        self.now = now
        self._log = log
        self._cause = cause

    async def record(self, change: AccessChange, token: str, **facts: Any) -> None:
        """Append an entry about the token with this name, and advance the log's head."""
        log = self._log
        entry = Entry(
            self.now, change, token, actor=self._cause.actor, trace_id=self._cause.trace_id, **facts
        )
        log.head_seq += 1
        log.head_hash = entry.hash_after(log.head_hash, log.head_seq)
        await AccessEvent.create(log_id=log.id, seq=log.head_seq, hash=log.head_hash, **entry._asdict())
        await log.save(update_fields=("head_seq", "head_hash"))


@asynccontextmanager
async def recording(ledger: Ledger, cause: Cause) -> AsyncIterator[Recorder]:
    """Open a transaction that holds the access log's lock, and yield a `Recorder`.

    To avoid a deadlock, lock any corpus inside this block, never before it.
    """
    async with transaction():
        # Writing first takes the lock, so entries commit in the order of their numbers.
        if not await AccessLog.filter(id=LOG_ID).update(head_seq=F("head_seq")):
            raise Refusal(ErrorCode.CONFLICT, f"{_HEAD_MISSING} Restore the store from a backup.")
        yield Recorder(await AccessLog.get(id=LOG_ID), cause, ledger.clock())
    ledger.feed.notify()


async def faults() -> list[str]:
    """Return a message for each break in the access log's hash chain, and for each unlogged change.

    An unlogged change is a stored token or role that differs from what replaying the log gives.
    """
    async with snapshot():
        log = await AccessLog.get_or_none(id=LOG_ID)
        events = await AccessEvent.all().order_by("seq")
        stored = await _stored_access()
    found, seq, previous = [], 0, GENESIS
    for event in events:
        if event.seq != seq + 1:
            found.append(f"Entries {seq + 1} to {event.seq - 1} are missing.")
        elif event.hash != event.entry.hash_after(previous, event.seq):
            found.append(f"Entry {event.seq} has been altered.")
        seq, previous = event.seq, event.hash
    if log is None:
        found.append(_HEAD_MISSING)
    elif (seq, previous) != (log.head_seq, log.head_hash):
        found.append(f"The log ends at entry {seq}, which is not its recorded head ({log.head_seq}).")
    return [*found, *describe_differences(stored, replay(event.entry for event in events))]


async def _stored_access() -> dict[str, TokenAccess]:
    """Return the access that each token has according to the tables, by token name."""
    tokens = {
        token.name: TokenAccess(token.secret_hash, token.admin, token.revoked_at is not None)
        for token in await Token.all()
    }
    for name, corpus, role in await Grant.all().values_list("token__name", "corpus__name", "role"):
        tokens[name].roles[corpus] = Role(role)
    return tokens
