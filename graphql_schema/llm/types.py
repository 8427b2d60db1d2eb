"""The types for requests to language models, and for the work that duplicate detection has saved."""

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

    model_name: str = column("The model's name, as LiteLLM spells it.", "model")
    prompt: str = column("The prompt's name.")
    prompt_version: int = column("The prompt's version.")
    message: str = column("The text that was sent from the document. Any picture is not included here.")
    status: RequestStatus = column("The outcome of the request.")
    reply: str | None = column("The model's reply, exactly as received.")
    error: str | None = column("Why the request gave no usable result.")
    prompt_tokens: int | None = column("The number of input tokens, as the provider counted them.")
    completion_tokens: int | None = column("The number of output tokens, as the provider counted them.")
    cost_usd: float | None = column(
        "The cost in US dollars, by the corpus's `prices` or else LiteLLM's list. Null if unpriced."
    )
    latency_ms: int | None = column("How long the request took, in milliseconds.")
    subject_id: strawberry.ID = column("The id of the entity that the request was about, such as an image.")
    created_at: datetime = column("When the request was sent.")


@strawberry.type(description="The work that was avoided by linking duplicate images to existing diagrams.")
class Savings:
    interpretations: int = strawberry.field(
        description="The number of images that were linked, and so needed no description of their own."
    )
    model_calls: int = strawberry.field(
        description="The model calls avoided: one for each linked image whose diagram a model described."
    )
    tokens: Long = strawberry.field(description="The tokens that the avoided calls would have used.")
    cost_usd: float = strawberry.field(description="What the avoided calls would have cost, in US dollars.")
