"""A corpus's rules for models, and the work that recognising figures has saved it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from tortoise.expressions import Subquery

from actors import corpora, interpreting
from actors.graph import runs
from actors.services import Services, caused_by
from domain.access import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.states import ImageState, Trigger
from storage.counting import counts
from storage.models import Corpus, Description, Image, ModelRequest

_LARGEST_BUDGET = 10**15


@dataclass(frozen=True, slots=True)
class Savings:
    """Each linked image saves what describing its diagram took."""

    interpretations: int
    model_calls: int
    tokens: int
    cost_usd: float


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


async def savings(corpus_id: UUID) -> Savings:
    linked = Image.filter(corpus_id=corpus_id, state=ImageState.DUPLICATE_LINKED)
    reuses = dict(await counts(linked, "diagram_id"))
    shared = Description.filter(
        diagram_id__in=Subquery(linked.values("diagram_id")), request_id__isnull=False
    )
    last_asked = dict(await shared.order_by("number").values_list("diagram_id", "request_id"))
    requests = ModelRequest.filter(id__in=Subquery(shared.values("request_id")))
    rows = await requests.values_list("id", "prompt_tokens", "completion_tokens", "cost_usd")
    costs = {id_: rest for id_, *rest in rows}
    saved = [(reuses.get(diagram, 0), *costs[id_]) for diagram, id_ in last_asked.items() if id_ in costs]
    return Savings(
        sum(reuses.values()),
        sum(times for times, *_ in saved),
        sum(times * (prompt + completion) for times, prompt, completion, _ in saved),
        sum(times * (cost or 0) for times, *_, cost in saved),
    )
