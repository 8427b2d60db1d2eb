"""Requests to language models, and what recognising figures has saved."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.llm.prompts import RequestStatus
from graphql_schema.audit.nodes import Node
from graphql_schema.core.views import Long, column
from storage import models


@strawberry.type(description="One call to a language model.")
class ModelRequest(Node):
    model = models.ModelRequest
    row: strawberry.Private[models.ModelRequest]

    model_name: str = column("The model, as LiteLLM names it.", "model")
    prompt: str = column("The prompt's name.")
    prompt_version: int = column("Its version.")
    message: str = column("What was sent from the document, besides any picture.")
    status: RequestStatus = column("What came of it.")
    reply: str | None = column("As it was received.")
    error: str | None = column("Why it gave no result.")
    prompt_tokens: int | None = column("As the provider counted them.")
    completion_tokens: int | None = column("As the provider counted them.")
    cost_usd: float | None = column(
        "By its corpus's `prices`, or else by LiteLLM's list. Null if neither has it."
    )
    latency_ms: int | None = column("How long it took.")
    subject_id: strawberry.ID = column("What it was about.")
    created_at: datetime = column("When it was sent.")


@strawberry.type(description="The work that was not done, because figures were recognised.")
class Savings:
    interpretations: int = strawberry.field(description="One for each linked image.")
    model_calls: int = strawberry.field(description="Those of them whose diagram a model described.")
    tokens: Long = strawberry.field(description="What those calls would have taken.")
    cost_usd: float = strawberry.field(description="What they would have cost.")
