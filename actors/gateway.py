"""The one way to a language model: permission, budget, a record of each request, and a checked reply.

Tries and back-off are the work table's, and so is the limit on calls at once: it is the model lane's width.
"""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from domain.audit import Relation, digest
from domain.errors import BadInput, Paused, Setback
from domain.prompts import Completion, Prompt, Reply, RequestStatus
from domain.work import TRIES
from engines.language import LanguageModel, Misconfigured, Outage, ProviderTrouble, Rejected
from storage.models import Corpus, Entity, ModelRequest

if TYPE_CHECKING:
    from actors.steps import Run

_HALT = timedelta(minutes=4)


class Gateway:
    def __init__(self, concurrency: int = 4) -> None:
        self.concurrency = concurrency
        # While a model is known to be out, a thousand figures need not each find that out.
        self._halts: dict[str, tuple[datetime, str]] = {}

    def may_ask(self, model: LanguageModel | None, corpus: Corpus) -> bool:
        return model is not None and (model.is_local or corpus.outside_models)

    async def ask(
        self, run: Run, model: LanguageModel, prompt: Prompt[Reply], data: Mapping[str, object], **how: Any
    ) -> tuple[Reply, ModelRequest]:
        """Like `call`, but a reply that does not fit is a `Setback`, and is asked for again."""
        request = await self.call(run, model, prompt, data, reusing=(RequestStatus.ANSWERED,), **how)
        if request.status is RequestStatus.INVALID:
            raise Setback(f"got no answer: {request.error}", "Try another model.")
        return prompt.parse(request.reply or ""), request

    async def call(
        self,
        run: Run,
        model: LanguageModel,
        prompt: Prompt[Any],
        data: Mapping[str, object],
        *,
        about: Entity,
        png: bytes | None = None,
        temperature: float = 0,
        reusing: Collection[RequestStatus] = (RequestStatus.ANSWERED, RequestStatus.INVALID),
    ) -> ModelRequest:
        """Raises `Setback` to be tried again, `Paused` to wait, and `BadInput` if no try will help."""
        message, picture = prompt.user_message(data), png and hashlib.sha256(png).hexdigest()
        asked = digest(model.name, prompt.name, prompt.version, message, picture, temperature)
        if paid_for := await ModelRequest.filter(
            work_id=run.row.id, digest=asked, status__in=reusing
        ).first():
            return paid_for
        request = await self._announce(run, model, prompt, about, digest=asked, message=message)
        started = time.monotonic()
        try:
            completion = await model.complete(prompt.system_message, message, png, prompt.reply, temperature)
        except ProviderTrouble as trouble:
            said = f"the model {model.name} {trouble.cause}"
            await _record(run, request, started, RequestStatus.FAILED, error=said)
            raise self._consequence(run, model, trouble, said) from trouble
        try:
            prompt.parse(completion.text)
        except ValueError as fault:
            said = f"the model {model.name} gave a reply that does not fit its schema ({fault})"
            await _record(run, request, started, RequestStatus.INVALID, completion, error=said)
        else:
            await _record(run, request, started, RequestStatus.ANSWERED, completion)
        return request

    async def _announce(
        self, run: Run, model: LanguageModel, prompt: Prompt[Any], about: Entity, **asked: Any
    ) -> ModelRequest:
        """Written first, so that nothing leaves the machine off the record."""
        until, cause = self._halts.get(model.name, (run.now, ""))
        if until > run.now:
            raise Paused(cause)
        async with run.checkpoint() as change:
            if not self.may_ask(model, change.corpus):
                raise Paused("outside models to be allowed in this corpus")
            _check_budget(change.corpus)
            request = await ModelRequest.create(
                corpus_id=change.corpus.id,
                created_at=change.now,
                serial=change.corpus.revision,
                work_id=run.row.id,
                subject_id=about.id,
                document_id=run.row.document_id,
                model=model.name,
                prompt=prompt.name,
                prompt_version=prompt.version,
                status=RequestStatus.SENT,
                **asked,
            )
            change.link(about, Relation.ASKED, request)
        return request

    def _consequence(self, run: Run, model: LanguageModel, trouble: ProviderTrouble, said: str) -> Exception:
        if isinstance(trouble, Rejected):
            return BadInput(f"got no answer: {said}", "Try another model.")
        if isinstance(trouble, Outage) and run.row.failures + 1 < TRIES:
            return Setback(f"got no answer: {said}", "It is tried again.", trouble.seconds)
        wanted = "a setting to be put right" if isinstance(trouble, Misconfigured) else "a provider"
        self._halts[model.name] = (run.now + _HALT, f"{wanted}: {said}")
        return Paused(f"{wanted}: {said}")


def _check_budget(corpus: Corpus) -> None:
    """Calls that are under way finish, so the spending can pass the budget by that many."""
    if corpus.budget_usd is not None and corpus.spent_usd >= corpus.budget_usd:
        raise Paused(f"a larger model budget: the corpus's ${corpus.budget_usd:g} is spent")
    if corpus.budget_tokens is not None and corpus.spent_tokens >= corpus.budget_tokens:
        raise Paused(f"a larger model budget: the corpus's {corpus.budget_tokens:,} tokens are spent")


async def _record(
    run: Run,
    request: ModelRequest,
    started: float,
    status: RequestStatus,
    completion: Completion | None = None,
    error: str | None = None,
) -> None:
    """Neither fenced nor cut off: the call has been paid for, whoever owns the work by now."""
    values: dict[str, Any] = {"status": status, "error": error}
    values["latency_ms"] = round(1000 * (time.monotonic() - started))
    if completion:
        values |= {
            name: getattr(completion, name) for name in ("prompt_tokens", "completion_tokens", "cost_usd")
        }
        values["reply"] = completion.text

    async def write() -> None:
        async with run.services.ledger.lock(request.corpus_id) as corpus:
            await ModelRequest.filter(id=request.id).update(**values)
            if completion:
                corpus.spent_usd += completion.cost_usd or 0
                corpus.spent_tokens += completion.prompt_tokens + completion.completion_tokens
                await corpus.save(update_fields=("spent_usd", "spent_tokens"))

    await asyncio.shield(write())
    request.update_from_dict(values)
