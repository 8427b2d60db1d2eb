"""Corpora, and the caller."""

from __future__ import annotations

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import strawberry

from actors.spending import configure, savings
from domain.access import DEFAULT_CORPUS, Role
from domain.errors import Refusal
from graphql_schema import lazy, spending, transitions
from graphql_schema.base import CorpusName, Long, Node, column, resolver
from graphql_schema.context import Info
from graphql_schema.errors import UserError
from storage import models


@strawberry.type(
    description="One matter. Documents, figures, search, lineage and events never cross its wall."
)
class Corpus(Node):
    model = models.Corpus
    row: strawberry.Private[models.Corpus]

    name: str = column("What the `corpus` arguments take.")
    created_at: datetime = column("When it was made.")
    outside_models: bool = column("Whether its figures and text may be sent to a model that is not local.")
    budget_usd: float | None = column("Model calls pause once they have cost this much. Null is no limit.")
    budget_tokens: Long | None = column(
        "The same in tokens, which also holds for models with no known price."
    )
    spent_usd: float = column("What its model calls have cost.")
    spent_tokens: Long = column("The tokens that they have taken.")

    @resolver("The work that recognising figures has saved.")
    async def savings(self) -> lazy.Savings:
        return spending.Savings(**asdict(await savings(self.row.id)))

    @resolver("What the caller may do in it.")
    def role(self, info: Info) -> Role | None:
        return info.context.principal.role_in(self.name)

    @resolver("The present end of its history. Read it before a list, then subscribe after it.")
    def cursor(self) -> str:
        return transitions.cursor_at(self.row.id, self.row.head_seq)

    @resolver("Subscribe after it to replay the whole history.")
    def start_cursor(self) -> str:
        return transitions.cursor_at(self.row.id, 0)


@strawberry.type(description="The holder of the token.")
class Viewer:
    name: str = strawberry.field(description="How the audit trail names them.")
    admin: bool = strawberry.field(description="Whether the token spans all corpora.")


@strawberry.type
class Query:
    @resolver("Who is asking.")
    def viewer(self, info: Info) -> Viewer:
        return Viewer(name=info.context.principal.name, admin=info.context.principal.admin)

    @resolver("The corpora that the token may read, by name.")
    async def corpora(self) -> list[Corpus]:
        return [Corpus.of(row) for row in await models.Corpus.all().order_by("name")]

    @resolver("One corpus.")
    async def corpus(self, info: Info, name: CorpusName = DEFAULT_CORPUS) -> Corpus | None:
        row = await info.context.corpus(name)
        return Corpus.of(row) if row else None


@strawberry.type(description="The result of a mutation on a corpus.")
class CorpusPayload:
    corpus: Corpus | None = strawberry.field(description="The corpus as it now is; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")


@strawberry.type
class Mutation:
    @resolver(
        "Sets a corpus's rules for models, and takes up work that was paused. What is left out stays as it "
        "is. Needs MANAGER."
    )
    async def configure_corpus(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        outside_models: Annotated[bool | None, strawberry.argument("Allow or forbid them.")] = None,
        budget_usd: Annotated[
            float | None, strawberry.argument("Null removes the limit.")
        ] = strawberry.UNSET,
        budget_tokens: Annotated[
            Long | None, strawberry.argument("Null removes the limit.")
        ] = strawberry.UNSET,
    ) -> CorpusPayload:
        given = {"budget_usd": budget_usd, "budget_tokens": budget_tokens}
        rules = {rule: value for rule, value in given.items() if value is not strawberry.UNSET}
        if outside_models is not None:
            rules["outside_models"] = outside_models
        try:
            row = await configure(info.context.services, info.context.principal, corpus, **rules)
        except Refusal as refusal:
            return CorpusPayload(corpus=None, errors=[UserError.of(refusal)])
        return CorpusPayload(corpus=Corpus.of(row), errors=[])
