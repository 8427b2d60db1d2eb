"""A manager's rules for models: a corpus's budget and prices, and what may go to an outside model."""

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
from storage.queue import work

_LARGEST_AMOUNT = 10**15
_LONGEST_MODEL_NAME = 500
_MOST_PRICES = 100


async def configure(
    services: Services,
    principal: Principal,
    name: str,
    prices: Mapping[str, Price | None] | None = None,
    **rules: Any,
) -> Corpus:
    """Set a corpus's rules, and take up the work that waited for them. None removes a budget or a price.

    The rules are `outside_models`, `designated_to_outside_models`, `budget_usd` and `budget_tokens`.
    """
    check = partial(_check_rules, prices or {}, rules)
    command = await authorise_in_corpus(
        services, principal, Role.MANAGER, name, check=check, find=corpora.ensure
    )

    async def apply(change: Change, corpus: Corpus) -> Corpus:
        if prices:
            merged = {**(corpus.prices or {}), **prices}
            rules["prices"] = {model: list(price) for model, price in merged.items() if price} or None
            if len(rules["prices"] or ()) > _MOST_PRICES:
                raise Refusal(ErrorCode.INVALID, f"A corpus has prices for at most {_MOST_PRICES} models.")
        if changed := {rule: value for rule, value in rules.items() if getattr(corpus, rule) != value}:
            await corpus.update_from_dict(changed).save(update_fields=changed)
            change.note(corpus, "CONFIGURED", None, **changed)
        await _resume(change)
        return corpus

    return await command.run(apply)


async def designate(
    services: Services, principal: Principal, document_id: UUID | None, designated: bool | None, reason: str
) -> Document:
    """Say that a document is designated or is not, whatever its legends. None leaves that to them again."""
    command = await authorise(services, principal, Role.MANAGER, Document, document_id)
    reason = check_reason(reason)

    async def apply(change: Change, document: Document) -> Document:
        change.note(document, "DESIGNATION_SET", reason, before=document.designated, after=designated)
        await change.update(document, designated=designated)
        await _resume(change)
        return document

    return await command.run(apply)


def _check_rules(prices: Mapping[str, Price | None], rules: Mapping[str, Any]) -> None:
    for budget in (rules.get("budget_usd"), rules.get("budget_tokens")):
        _check_amount("A budget", budget or 0)
    for model, price in prices.items():
        if not 0 < len(model) <= _LONGEST_MODEL_NAME or model != storable(model).strip():
            raise Refusal(ErrorCode.INVALID, "A price needs a model's name, such as openai/gpt-4o.")
        for amount in price or ():
            _check_amount("A price", amount)


def _check_amount(what: str, amount: float) -> None:
    if not 0 <= amount <= _LARGEST_AMOUNT:  # NaN fails this too.
        raise Refusal(ErrorCode.INVALID, f"{what} is a number from 0 to {_LARGEST_AMOUNT:,}.")


async def _resume(change: Change) -> None:
    await interpretation.resume(change)
    await runs.resume_waiting(change)
    # A step that is running may have read the old rules, and must not park on them.
    await Work.filter(corpus_id=change.corpus.id, step=Step.EMBED).update(again=True)
    await work.wake(Step.EMBED, change.now, corpus_id=change.corpus.id)
