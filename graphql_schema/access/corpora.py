"""The `Corpus` type, with its members, its prices for language models and its unfinished purges."""

from __future__ import annotations

from dataclasses import asdict
from datetime import datetime

import strawberry

from actors.audit import scrub
from actors.llm.savings import savings
from domain.access.roles import Role
from graphql_schema.access.statistics import Tally, count_entities
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import cursor_at
from graphql_schema.core.context import Info
from graphql_schema.core.views import Long, column, resolver
from graphql_schema.llm.types import Savings
from storage import models


@strawberry.type(description="A token that has a role in a corpus.")
class Member:
    name: str = strawberry.field(description="The token's name.")
    role: Role = strawberry.field(description="The token's role in the corpus.")


@strawberry.type(
    description="A purge whose document is gone from the API, but whose text may still be on disk."
)
class UnfinishedPurge:
    document_id: strawberry.ID = strawberry.field(description="The id that the purged document had.")
    waiting_for: str | None = strawberry.field(
        description="What delays the purge, such as a backup or a full disk. Null if it only needs a worker."
    )


@strawberry.type(description="The price of a language model.")
class ModelPrice:
    model: str = strawberry.field(description="The model's name, as LiteLLM spells it.")
    input_usd: float = strawberry.field(description="US dollars for a million input tokens.")
    output_usd: float = strawberry.field(description="US dollars for a million output tokens.")


@strawberry.type(
    description="One matter's documents. Figures, search, lineage and events never cross between corpora."
)
class Corpus(Node):
    model = models.Corpus
    row: strawberry.Private[models.Corpus]

    name: str = column("The corpus's name, which `corpus` arguments take.")
    head: str = column(
        "The hash of the last audit event. Keep a copy elsewhere, to check with `leadline verify --head`.",
        "head_hash",
    )
    created_at: datetime = column("When the corpus was created.")
    revision: Long = column("A counter that increases with every change to anything in the corpus.")
    outside_models: bool = column(
        "Whether the corpus's figures and text may be sent to a model that is not local."
    )
    designated_to_outside_models: bool = column(
        "Whether designated (confidential) documents may also be sent to outside models."
    )
    budget_usd: float | None = column(
        "The budget in US dollars. Model calls pause once it is spent. Null means no limit."
    )
    budget_tokens: Long | None = column(
        "The budget in tokens, which also covers models with no known price. Null means no limit."
    )
    spent_usd: float = column("The cost of the corpus's model calls so far, in US dollars.")
    spent_tokens: Long = column("The tokens that the corpus's model calls have used so far.")

    @resolver("The prices that a manager has set, sorted by model. They override LiteLLM's price list.")
    def prices(self) -> list[ModelPrice]:
        given = sorted((self.row.prices or {}).items())
        return [
            ModelPrice(model=model, input_usd=input_price, output_usd=output_price)
            for model, (input_price, output_price) in given
        ]

    @resolver("The work that duplicate detection has saved in this corpus.")
    async def savings(self) -> Savings:
        return Savings(**asdict(await savings(self.row.id)))

    @resolver("Counts of the corpus's documents, images and descriptions, by state.")
    async def counts(self) -> list[Tally]:
        return await count_entities(self.row.id)

    @resolver("The tokens that have a role in the corpus, sorted by name. ADMIN tokens are not listed.")
    async def members(self) -> list[Member]:
        grants = models.Grant.filter(corpus_id=self.row.id, token__revoked_at=None).order_by("token__name")
        return [
            Member(name=name, role=role) for name, role in await grants.values_list("token__name", "role")
        ]

    @resolver(
        "Whether a purged document's bytes may still be on disk, because a worker has yet to erase them."
    )
    async def purging(self) -> bool:
        return await models.Purge.exists(corpus_id=self.row.id, compacted=False)

    @resolver("The purges that make `purging` true, oldest first.")
    async def unfinished_purges(self) -> list[UnfinishedPurge]:
        return [
            UnfinishedPurge(document_id=strawberry.ID(str(purge.purged_id)), waiting_for=waiting_for)
            for purge, waiting_for in await scrub.unfinished(self.row)
        ]

    @resolver("The caller's role in the corpus.")
    def role(self, info: Info) -> Role | None:
        return info.context.principal.role_in(self.name)

    @resolver(
        "A cursor at the corpus's latest event. To keep a list current with no gap, read this first, then "
        "the list, then subscribe to `transitions` after it."
    )
    def cursor(self) -> str:
        return cursor_at(self.row.id, self.row.head_seq)

    @resolver(
        "A cursor before the first event. Subscribe to `transitions` after it to replay the whole history."
    )
    def start_cursor(self) -> str:
        return cursor_at(self.row.id, 0)
