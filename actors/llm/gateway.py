"""The one way to a language model: permission, budget, a record of each request, and a checked reply.

Tries and back-off are the work table's, and so is the limit on calls at once: it is the model lane's width.
"""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from actors.runtime.services import ModelOutage
from actors.runtime.steps import StepRun
from domain.audit.events import Relation, digest
from domain.errors import BadInput, Paused, RetryableInput
from domain.llm.prompts import Completion, Prompt, Reply, RequestStatus
from domain.work import TRIES
from engines.figures.converting import blank_png
from engines.llm import LanguageModel, listed_price
from engines.providers import Misconfigured, Outage, ProviderError, Rejected
from storage.models import Corpus, Image, ModelRequest, PhaseResult
from storage.queries import designated

_OUTAGE_DURATION = timedelta(minutes=4)

Subject = Image | PhaseResult
"""What a request is about. All that it holds comes from that one's document."""


async def ask(
    run: StepRun,
    model: LanguageModel,
    prompt: Prompt[Reply],
    data: Mapping[str, object],
    **how: Any,
) -> tuple[Reply, ModelRequest]:
    """Like `call`, but a reply that does not fit is a `Setback`, and is asked for again."""
    request = await call(run, model, prompt, data, reusing=(RequestStatus.ANSWERED,), **how)
    if request.status is RequestStatus.INVALID:
        raise RetryableInput(f"got no answer: {request.error}", "Try another model.")
    return prompt.parse(request.reply or ""), request


async def call(
    run: StepRun,
    model: LanguageModel,
    prompt: Prompt[Any],
    data: Mapping[str, object],
    *,
    about: Subject,
    png: bytes | None = None,
    temperature: float = 0,
    reusing: Collection[RequestStatus] = (RequestStatus.ANSWERED, RequestStatus.INVALID),
) -> ModelRequest:
    """Raises `Setback` to be tried again, `Paused` to wait, and `BadInput` if no try will help."""
    message, picture = prompt.user_message(data), png and hashlib.sha256(png).hexdigest()
    asked = digest(model.name, prompt.name, prompt.version, message, picture, temperature)
    earlier = ModelRequest.filter(work_id=run.row.id, digest=asked, status__in=reusing)
    if paid_for := await earlier.first():
        return paid_for
    try:
        return await _send(run, model, prompt, about, asked, message, png, temperature)
    except Rejected as refusal:
        fault = BadInput(f"got no answer: the model {model.name} {refusal.cause}", "Try another model.")
    if await _refused_twice(model):
        await _probe(run, model, prompt, about, has_picture=png is not None)
    raise fault


async def _probe(
    run: StepRun, model: LanguageModel, prompt: Prompt[Any], about: Subject, *, has_picture: bool
) -> None:
    """Pause if the model refuses even an empty request: then no figure or sentence is to blame."""
    png = blank_png() if has_picture else None
    try:
        await _send(run, model, prompt, about, digest("probe"), prompt.user_message({}), png, 0)
    except Rejected as refusal:
        said = f"the model {model.name} {refusal.cause}, as it does every request"
        raise await _consequence(run, model, Misconfigured(refusal.cause), said) from refusal


async def _send(
    run: StepRun,
    model: LanguageModel,
    prompt: Prompt[Any],
    about: Subject,
    asked: str,
    message: str,
    png: bytes | None,
    temperature: float,
) -> ModelRequest:
    """Make one call on the record. Raise `Rejected` if the provider refuses it."""
    request = await _announce(run, model, prompt, about, digest=asked, message=message)
    started = time.monotonic()
    try:
        completion = await model.complete(prompt.system_message, message, png, prompt.reply, temperature)
    except ProviderError as trouble:
        said = f"the model {model.name} {trouble.cause}"
        await _record(run, request, started, RequestStatus.FAILED, error=said)
        if isinstance(trouble, Rejected):
            raise
        raise await _consequence(run, model, trouble, said) from trouble
    if completion.fault:  # Asking again would be paid for again, and end alike.
        said = f"the model {model.name} {completion.fault}"
        await _record(run, request, started, RequestStatus.FAILED, completion, error=said)
        raise BadInput(f"got no answer: {said}", "Try another model.")
    try:
        prompt.parse(completion.text)
    except ValueError as fault:
        said = f"the model {model.name} gave a reply that does not fit its schema ({fault})"
        await _record(run, request, started, RequestStatus.INVALID, completion, error=said)
    else:
        await _record(run, request, started, RequestStatus.ANSWERED, completion)
    return request


async def _announce(
    run: StepRun, model: LanguageModel, prompt: Prompt[Any], about: Subject, **asked: Any
) -> ModelRequest:
    """Written first, so that nothing leaves the machine off the record."""
    if (
        outage := run.services.llm.outages.get(model.name)
    ) and outage.until - _OUTAGE_DURATION <= run.now < outage.until:
        is_own = outage.corpus_id == run.row.corpus_id
        raise Paused(outage.cause if is_own else f"a provider: the model {model.name} is out of order")
    is_listed = await asyncio.to_thread(listed_price, model.name) is not None
    async with run.checkpoint() as change:
        # Under the corpus's lock, so that no call starts after a manager has withdrawn leave.
        if not model.is_local and (kept := await designated.withheld(change.corpus, about.document_id)):
            raise Paused(kept.waiting_for)
        _check_budget(change.corpus, model, is_listed=is_listed)
        request = await ModelRequest.create(
            corpus_id=change.corpus.id,
            created_at=change.now,
            serial=change.corpus.revision,
            work_id=run.row.id,
            subject_id=about.id,
            document_id=about.document_id,
            model=model.name,
            prompt=prompt.name,
            prompt_version=prompt.version,
            status=RequestStatus.SENT,
            **asked,
        )
        change.link(about, Relation.ASKED, request)
    return request


async def _consequence(run: StepRun, model: LanguageModel, trouble: ProviderError, said: str) -> Exception:
    if isinstance(trouble, Outage) and run.row.failures + 1 < TRIES:
        return RetryableInput(f"got no answer: {said}", "It is tried again.", trouble.seconds)
    failed = ModelRequest.filter(work_id=run.row.id, status=RequestStatus.FAILED).order_by("serial")
    earlier_round = (await failed)[:-TRIES] if isinstance(trouble, Outage) else []
    answered = ModelRequest.filter(model=model.name, status=RequestStatus.ANSWERED)
    # If the model has served others since this work last paused, the fault is the request's own.
    is_its_own = earlier_round and await answered.filter(created_at__gt=earlier_round[-1].created_at).exists()
    if is_its_own:
        return BadInput(f"got no answer: {said}", "Try another model.")
    awaited = "a setting to be put right" if isinstance(trouble, Misconfigured) else "a provider"
    cause = f"{awaited}: {said}"
    if not earlier_round:  # Or one bad request could keep all others from being tried.
        run.services.llm.outages[model.name] = ModelOutage(
            run.now + _OUTAGE_DURATION, run.row.corpus_id, cause
        )
    return Paused(cause)


async def _refused_twice(model: LanguageModel) -> bool:
    """Return whether the last two calls to a model both ended with no reply."""
    ended = ModelRequest.filter(model=model.name).exclude(status=RequestStatus.SENT)
    return await ended.order_by("-created_at").limit(2).values_list("prompt_tokens") == [(None,)] * 2


def _check_budget(corpus: Corpus, model: LanguageModel, *, is_listed: bool) -> None:
    """Pause if a budget is spent, or could never be. Calls that are under way finish, and may pass it."""
    has_price = is_listed or corpus.price_of(model.name) is not None
    if corpus.budget_usd is not None and corpus.budget_tokens is None and not has_price:
        raise Paused(
            f"a price for the model {model.name}, or a budget in tokens: the corpus has a budget of "
            f"${corpus.budget_usd:g}, and what this model costs is not known"
        )
    if corpus.budget_usd is not None and corpus.spent_usd >= corpus.budget_usd:
        raise Paused(f"a larger model budget: the corpus's ${corpus.budget_usd:g} is spent")
    if corpus.budget_tokens is not None and corpus.spent_tokens >= corpus.budget_tokens:
        raise Paused(f"a larger model budget: the corpus's {corpus.budget_tokens:,} tokens are spent")


async def _record(
    run: StepRun,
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
            "prompt_tokens": completion.prompt_tokens,
            "completion_tokens": completion.completion_tokens,
            "cost_usd": completion.cost_usd,
            "reply": completion.text,
        }

    async def write() -> None:
        async with run.services.ledger.lock(request.corpus_id) as corpus:
            if completion and (price := corpus.price_of(request.model)):
                values["cost_usd"] = price.of(completion.prompt_tokens, completion.completion_tokens)
            await ModelRequest.filter(id=request.id).update(**values)
            if completion:
                corpus.spent_usd += values["cost_usd"] or 0
                corpus.spent_tokens += completion.prompt_tokens + completion.completion_tokens
                await corpus.save(update_fields=("spent_usd", "spent_tokens"))

    await asyncio.shield(write())
    request.update_from_dict(values)
