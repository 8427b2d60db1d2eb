"""Totals the LLM work that duplicate detection has saved a corpus."""

from dataclasses import dataclass
from uuid import UUID

from tortoise.expressions import Subquery

from domain.figures.states import ImageState
from storage.models import Description, Image, ModelRequest
from storage.queries.counting import count_by


@dataclass(frozen=True, slots=True)
class Savings:
    """The work that was avoided because duplicate images share one description.

    `interpretations` counts the images that did not have to be read and described.
    """

    interpretations: int
    model_calls: int
    tokens: int
    cost_usd: float


async def savings(corpus_id: UUID) -> Savings:
    """Return the LLM work that duplicate detection has saved a corpus.

    Each duplicate image is counted as saving the cost of its diagram's latest LLM description.
    """
    linked = Image.filter(corpus_id=corpus_id, state=ImageState.DUPLICATE_LINKED)
    reuses = dict(await count_by(linked, "diagram_id"))
    shared = Description.filter(
        diagram_id__in=Subquery(linked.values("diagram_id")), request_id__isnull=False
    )
    latest_requests = dict(await shared.order_by("number").values_list("diagram_id", "request_id"))
    requests = ModelRequest.filter(id__in=Subquery(shared.values("request_id")))
    rows = await requests.values_list("id", "prompt_tokens", "completion_tokens", "cost_usd")
    costs = {id_: rest for id_, *rest in rows}
    saved = [
        (reuses.get(diagram, 0), *costs[id_]) for diagram, id_ in latest_requests.items() if id_ in costs
    ]
    return Savings(
        sum(reuses.values()),
        sum(times for times, *_ in saved),
        sum(times * (prompt + completion) for times, prompt, completion, _ in saved),
        sum(times * (cost or 0) for times, *_, cost in saved),
    )
