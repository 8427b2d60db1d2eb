"""A corpus's rules for models: its budget, and whether its content may leave the premises."""

from typing import Any

from actors import corpora, interpreting
from actors.graph import runs
from actors.services import Services, caused_by
from domain.access import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.states import Trigger
from storage.models import Corpus

_LARGEST_BUDGET = 10**15


async def configure(services: Services, principal: Principal, name: str, **rules: Any) -> Corpus:
    """Takes `outside_models`, `budget_usd` and `budget_tokens`. A budget of None is no limit."""
    principal.require(Role.MANAGER, name)
    for budget in (rules.get("budget_usd"), rules.get("budget_tokens")):
        if budget is not None and not 0 <= budget <= _LARGEST_BUDGET:  # NaN fails this too.
            raise Refusal(ErrorCode.INVALID, f"A budget is a number from 0 to {_LARGEST_BUDGET:,}.")
    corpus = await corpora.ensure(name)
    async with services.ledger.change(corpus.id, caused_by(principal, Trigger.MANUAL)) as change:
        if changed := {rule: value for rule, value in rules.items() if getattr(change.corpus, rule) != value}:
            await change.corpus.update_from_dict(changed).save(update_fields=changed)
            change.note(change.corpus, "CONFIGURED", None, **changed)
        await interpreting.resume(change)
        await runs.resume_waiting(change)
    return change.corpus
