"""Idempotency keys: a request that is sent twice takes effect once."""

from dataclasses import dataclass
from uuid import UUID

from domain.errors import ErrorCode, Refusal
from domain.text import check_name
from storage.ledger import Change
from storage.models import Receipt


def check_key(key: str | None) -> None:
    if key is not None:
        check_name("An idempotency key", key)


@dataclass(frozen=True)
class Request:
    """`digest` stands for all that was asked. A key is the caller's own, within one corpus."""

    key: str | None
    digest: str

    def __post_init__(self) -> None:
        check_key(self.key)

    async def earlier_result(self, change: Change) -> UUID | None:
        if self.key is None:
            return None
        receipt = await Receipt.get_or_none(
            corpus_id=change.corpus.id, actor=change.cause.actor, key=self.key
        )
        if receipt and receipt.request_digest != self.digest:
            raise Refusal(ErrorCode.CONFLICT, "This idempotency key was used for a different request.")
        return receipt.result_id if receipt else None

    async def result_in_any_corpus(self, actor: str) -> UUID | None:
        """For a request whose subject is gone, so that its corpus is not known."""
        receipts = Receipt.filter(actor=actor, key=self.key, request_digest=self.digest)
        receipt = await receipts.first() if self.key else None
        return receipt.result_id if receipt else None

    async def record(self, change: Change, result_id: UUID) -> None:
        if self.key is not None:
            await Receipt.create(
                corpus_id=change.corpus.id,
                actor=change.cause.actor,
                key=self.key,
                request_digest=self.digest,
                result_id=result_id,
            )
