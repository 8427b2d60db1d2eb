"""The only path to a language model: it checks permission and budget, logs requests and validates replies.

Retries and back-off come from the work queue. So does the limit on concurrent calls: a worker runs only
`LlmCalls.concurrency` steps that call a model at once.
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
from domain.work import MAX_TRIES
from engines.figures.converting import blank_png
from engines.llm import LanguageModel, listed_price
from engines.providers import Misconfigured, Outage, ProviderError, Rejected
from storage.models import Corpus, Image, ModelRequest, PhaseResult
from storage.queries import designated

_OUTAGE_DURATION = timedelta(minutes=4)

Subject = Image | PhaseResult
"""The row that a request is about. Everything in the request must come from that row's document."""


async def ask(
    run: StepRun,
    model: LanguageModel,
    prompt: Prompt[Reply],
    data: Mapping[str, object],
    **options: Any,
) -> tuple[Reply, ModelRequest]:
    """Send a prompt to an LLM, and return the parsed reply and the stored request.

    The options are those of `call`. A reply that does not fit the prompt's schema raises `RetryableInput`, so
    that the step is retried.
    """
    request = await call(run, model, prompt, data, reusing=(RequestStatus.ANSWERED,), **options)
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
    """Send a prompt to an LLM, and return the stored request with its reply, which may not fit the schema.

    If this work row has already made the same request, and its status is in `reusing`, return that one
    instead of paying again. Raise `RetryableInput` if a retry may help, `Paused` if the step must wait, and
    `BadInput` if no retry will help.
    """
    message, picture_hash = prompt.user_message(data), png and hashlib.sha256(png).hexdigest()
    request_digest = digest(model.name, prompt.name, prompt.version, message, picture_hash, temperature)
    earlier = ModelRequest.filter(work_id=run.row.id, digest=request_digest, status__in=reusing)
    if cached := await earlier.first():
        return cached
    try:
        return await _send(run, model, prompt, about, request_digest, message, png, temperature)
    except Rejected as refusal:
        fault = BadInput(f"got no answer: the model {model.name} {refusal.cause}", "Try another model.")
    if await _last_two_calls_failed(model):
        await _probe(run, model, prompt, about, has_picture=png is not None)
    raise fault


async def _probe(
    run: StepRun, model: LanguageModel, prompt: Prompt[Any], about: Subject, *, has_picture: bool
) -> None:
    """Send the prompt with no data, to learn whether the LLM rejects every request. Raise `Paused` if so."""
    png = blank_png() if has_picture else None
    try:
        await _send(run, model, prompt, about, digest("probe"), prompt.user_message({}), png, 0)
    except Rejected as refusal:
        problem = f"the model {model.name} {refusal.cause}, as it does every request"
        raise await _exception_for(run, model, Misconfigured(refusal.cause), problem) from refusal


async def _send(
    run: StepRun,
    model: LanguageModel,
    prompt: Prompt[Any],
    about: Subject,
    request_digest: str,
    message: str,
    png: bytes | None,
    temperature: float,
) -> ModelRequest:
    """Make one LLM call, and record it and its outcome. Raise `Rejected` if the provider refuses it."""
    request = await _authorise_and_log(run, model, prompt, about, digest=request_digest, message=message)
    started = time.monotonic()
    try:
        completion = await model.complete(prompt.system_message, message, png, prompt.reply, temperature)
    except ProviderError as error:
        problem = f"the model {model.name} {error.cause}"
        await _record_outcome(run, request, started, RequestStatus.FAILED, error=problem)
        if isinstance(error, Rejected):
            raise
        raise await _exception_for(run, model, error, problem) from error
    if completion.fault:  # A retry would cost as much again, and fail in the same way.
        problem = f"the model {model.name} {completion.fault}"
        await _record_outcome(run, request, started, RequestStatus.FAILED, completion, error=problem)
        raise BadInput(f"got no answer: {problem}", "Try another model.")
    try:
        prompt.parse(completion.text)
    except ValueError as fault:
        problem = f"the model {model.name} gave a reply that does not fit its schema ({fault})"
        await _record_outcome(run, request, started, RequestStatus.INVALID, completion, error=problem)
    else:
        await _record_outcome(run, request, started, RequestStatus.ANSWERED, completion)
    return request


async def _authorise_and_log(
    run: StepRun, model: LanguageModel, prompt: Prompt[Any], about: Subject, **columns: Any
) -> ModelRequest:
    """Store a request before it is sent, so that nothing leaves the machine unrecorded.

    Raise `Paused` instead if the provider has an outage, the document is withheld, or the budget is spent.
    """
    if (
        outage := run.services.llm.outages.get(model.name)
    ) and outage.until - _OUTAGE_DURATION <= run.now < outage.until:
        is_same_corpus = outage.corpus_id == run.row.corpus_id
        raise Paused(outage.cause if is_same_corpus else f"a provider: the model {model.name} is unavailable")
    is_listed = await asyncio.to_thread(listed_price, model.name) is not None
    async with run.checkpoint() as change:
        # Under the corpus's lock, so that no call starts after a manager has withdrawn permission.
        if not model.is_local and (
            withheld := await designated.why_withheld(change.corpus, about.document_id)
        ):
            raise Paused(withheld.waiting_for)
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
            **columns,
        )
        change.link(about, Relation.ASKED, request)
    return request


async def _exception_for(run: StepRun, model: LanguageModel, error: ProviderError, problem: str) -> Exception:
    """Return the exception that makes a step retry, fail or pause after a provider's error.

    The first time that a step pauses, an outage is also recorded, so that other steps wait without calling
    the LLM.
    """
    if isinstance(error, Outage) and run.row.failures + 1 < MAX_TRIES:
        return RetryableInput(f"got no answer: {problem}", "It is tried again.", error.seconds)
    failed = ModelRequest.filter(work_id=run.row.id, status=RequestStatus.FAILED).order_by("serial")
    earlier_round = (await failed)[:-MAX_TRIES] if isinstance(error, Outage) else []
    answered = ModelRequest.filter(model=model.name, status=RequestStatus.ANSWERED)
    # If the model has served others since this work last paused, the fault is the request's own.
    is_request_at_fault = (
        earlier_round and await answered.filter(created_at__gt=earlier_round[-1].created_at).exists()
    )
    if is_request_at_fault:
        return BadInput(f"got no answer: {problem}", "Try another model.")
    awaited = "a setting to be put right" if isinstance(error, Misconfigured) else "a provider"
    cause = f"{awaited}: {problem}"
    # Only a first pause records an outage, or one bad request could keep all others from being tried.
    if not earlier_round:
        run.services.llm.outages[model.name] = ModelOutage(
            run.now + _OUTAGE_DURATION, run.row.corpus_id, cause
        )
    return Paused(cause)


async def _last_two_calls_failed(model: LanguageModel) -> bool:
    """Return whether the last two calls to an LLM both ended with no reply."""
    ended = ModelRequest.filter(model=model.name).exclude(status=RequestStatus.SENT)
    return await ended.order_by("-created_at").limit(2).values_list("prompt_tokens") == [(None,)] * 2


def _check_budget(corpus: Corpus, model: LanguageModel, *, is_listed: bool) -> None:
    """Raise `Paused` if the corpus's LLM budget is spent, or cannot be enforced.

    It cannot be enforced if it is set only in dollars and the LLM's price is unknown. Calls that are already
    in flight finish, and may exceed the budget.
    """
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


async def _record_outcome(
    run: StepRun,
    request: ModelRequest,
    started: float,
    status: RequestStatus,
    completion: Completion | None = None,
    error: str | None = None,
) -> None:
    """Store a call's status, reply and cost, and add the cost to what the corpus has spent.

    The write is shielded from cancellation and ignores who owns the work row, since the call is already paid
    for.
    """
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
