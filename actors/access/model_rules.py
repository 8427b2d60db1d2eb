"""Commands that set a corpus's LLM budget and prices, and which documents may go to an outside model."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from uuid import UUID

from actors.figures import interpretation
from actors.graph import runs
from actors.runtime.commands import authorise, authorise_in_corpus
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.llm.prompts import Price
from domain.review.actions import check_reason
from domain.text.normalisation import storable
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Corpus, Document, Work
from storage.queries import corpora
from storage.queries.attachments import extracted_from
from storage.queue import work

_MAX_AMOUNT = 10**15
_MAX_MODEL_NAME_LENGTH = 500
_MAX_PRICES = 100


async def configure(
    services: Services,
    principal: Principal,
    name: str,
    prices: Mapping[str, Price | None] | None = None,
    **rules: Any,
) -> Corpus:
    """Set a corpus's rules for outside models, and resume the work that the old rules blocked.

    The rules are `outside_models`, `designated_to_outside_models`, `budget_usd` and `budget_tokens`. `prices`
    is merged into the stored prices, by LLM name. None removes a budget or a price.
    """
    check = partial(_check_rules, prices or {}, rules)
    command = await authorise_in_corpus(
        services, principal, Role.MANAGER, name, check=check, find=corpora.get_or_create
    )

    async def apply(change: Change, corpus: Corpus) -> Corpus:
        if prices:
            merged = {**(corpus.prices or {}), **prices}
            rules["prices"] = {model: list(price) for model, price in merged.items() if price} or None
            if len(rules["prices"] or ()) > _MAX_PRICES:
                raise Refusal(ErrorCode.INVALID, f"A corpus has prices for at most {_MAX_PRICES} models.")
        if changed := {rule: value for rule, value in rules.items() if getattr(corpus, rule) != value}:
            await corpus.update_from_dict(changed).save(update_fields=changed)
            change.note(corpus, "CONFIGURED", None, **changed)
        await _resume_waiting_work(change)
        return corpus

    return await command.run(apply)


async def designate(
    services: Services, principal: Principal, document_id: UUID | None, designated: bool | None, reason: str
) -> Document:
    """Mark a document as confidential or not, overriding its legends. None removes the override.

    Marking it confidential marks the documents made from its embedded files too. Each is cleared by itself.
    """
    command = await authorise(services, principal, Role.MANAGER, Document, document_id)
    reason = check_reason(reason)

    async def apply(change: Change, document: Document) -> Document:
        for each in (document, *(await extracted_from([document]) if designated else ())):
            change.note(each, "DESIGNATION_SET", reason, before=each.designated, after=designated)
            await change.update(each, designated=designated)
        await _resume_waiting_work(change)
        return document

    return await command.run(apply)


def _check_rules(prices: Mapping[str, Price | None], rules: Mapping[str, Any]) -> None:
    """Refuse a budget or price that is out of range, or a price whose model name is invalid."""
    for budget in (rules.get("budget_usd"), rules.get("budget_tokens")):
        _check_amount("A budget", budget or 0)
    for model, price in prices.items():
        if not 0 < len(model) <= _MAX_MODEL_NAME_LENGTH or model != storable(model).strip():
            raise Refusal(ErrorCode.INVALID, "A price needs a model's name, such as openai/gpt-4o.")
        for amount in price or ():
            _check_amount("A price", amount)


def _check_amount(what: str, amount: float) -> None:
    if not 0 <= amount <= _MAX_AMOUNT:  # NaN fails this too.
        raise Refusal(ErrorCode.INVALID, f"{what} is a number from 0 to {_MAX_AMOUNT:,}.")


async def _resume_waiting_work(change: Change) -> None:
    """Wake the corpus's figure descriptions, graph runs and embedding, so that they check the rules again."""
    await interpretation.resume_paused_descriptions(change)
    await runs.resume_waiting(change)
    # A step that is running may have read the old rules, and must not park on them.
    await Work.filter(corpus_id=change.corpus.id, step=Step.EMBED).update(again=True)
    await work.wake(Step.EMBED, change.now, corpus_id=change.corpus.id)
