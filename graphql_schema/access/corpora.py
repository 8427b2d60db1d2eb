"""Corpora, and who has a role in each."""

from __future__ import annotations

from dataclasses import asdict
from datetime import datetime

import strawberry

from actors.audit import scrub
from actors.llm.savings import savings
from domain.access.roles import Role
from graphql_schema.access.statistics import Tally, tallies
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import cursor_at
from graphql_schema.core.context import Info
from graphql_schema.core.views import Long, column, resolver
from graphql_schema.llm.types import Savings
from storage import models


@strawberry.type(description="A token that has a role in a corpus.")
class Member:
    name: str = strawberry.field(description="The token's name.")
    role: Role = strawberry.field(description="Its role.")


@strawberry.type(description="A purge whose document is gone from view, and whose text may still be on disk.")
class UnfinishedPurge:
    document_id: strawberry.ID = strawberry.field(description="The id that the document had.")
    waiting_for: str | None = strawberry.field(
        description="What holds it up, such as a backup or a full disk. Null if it only needs a worker."
    )


@strawberry.type(description="What a language model charges.")
class ModelPrice:
    model: str = strawberry.field(description="As LiteLLM names it.")
    input_usd: float = strawberry.field(description="For a million input tokens.")
    output_usd: float = strawberry.field(description="For a million output tokens.")


@strawberry.type(
    description="One matter. Documents, figures, search, lineage and events never cross its wall."
)
class Corpus(Node):
    model = models.Corpus
    row: strawberry.Private[models.Corpus]

    name: str = column("What the `corpus` arguments take.")
    head: str = column(
        "The hash of its last event. Lodge it elsewhere, for `leadline verify --head`.", "head_hash"
    )
    created_at: datetime = column("When it was made.")
    revision: Long = column("Rises with every change to anything in it.")
    outside_models: bool = column("Whether its figures and text may be sent to a model that is not local.")
    designated_to_outside_models: bool = column("Whether that holds for its designated documents too.")
    budget_usd: float | None = column("Model calls pause once they have cost this much. Null is no limit.")
    budget_tokens: Long | None = column(
        "The same in tokens, which also holds for models with no known price."
    )
    spent_usd: float = column("What its model calls have cost.")
    spent_tokens: Long = column("The tokens that they have taken.")

    @resolver("The prices that a manager has given, by model. They outrank LiteLLM's list.")
    def prices(self) -> list[ModelPrice]:
        given = sorted((self.row.prices or {}).items())
        return [ModelPrice(model=model, input_usd=sent, output_usd=got) for model, (sent, got) in given]

    @resolver("The work that recognising figures has saved.")
    async def savings(self) -> Savings:
        return Savings(**asdict(await savings(self.row.id)))

    @resolver("Its documents, images and descriptions, counted.")
    async def counts(self) -> list[Tally]:
        return await tallies(self.row.id)

    @resolver("The tokens with a role in it, by name. ADMIN tokens are not listed.")
    async def members(self) -> list[Member]:
        grants = models.Grant.filter(corpus_id=self.row.id, token__revoked_at=None).order_by("token__name")
        return [
            Member(name=name, role=role) for name, role in await grants.values_list("token__name", "role")
        ]

    @resolver("A purged document's bytes may still be on disk: a worker has yet to scrub them.")
    async def purging(self) -> bool:
        return await models.Purge.exists(corpus_id=self.row.id, compacted=False)

    @resolver("The purges that make `purging` true, oldest first.")
    async def unfinished_purges(self) -> list[UnfinishedPurge]:
        return [
            UnfinishedPurge(document_id=strawberry.ID(str(purge.purged_id)), waiting_for=waiting_for)
            for purge, waiting_for in await scrub.unfinished(self.row)
        ]

    @resolver("What the caller may do in it.")
    def role(self, info: Info) -> Role | None:
        return info.context.principal.role_in(self.name)

    @resolver("The present end of its history. Read it before a list, then subscribe after it.")
    def cursor(self) -> str:
        return cursor_at(self.row.id, self.row.head_seq)

    @resolver("Subscribe after it to replay the whole history.")
    def start_cursor(self) -> str:
        return cursor_at(self.row.id, 0)
