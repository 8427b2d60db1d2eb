"""Corpora, and the caller."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.access import DEFAULT_CORPUS, Role
from graphql_schema import transitions
from graphql_schema.base import CorpusName, Node, column, resolver
from graphql_schema.context import Info
from storage import models


@strawberry.type(
    description="One matter. Documents, figures, search, lineage and events never cross its wall."
)
class Corpus(Node):
    model = models.Corpus
    row: strawberry.Private[models.Corpus]

    name: str = column("What the `corpus` arguments take.")
    created_at: datetime = column("When it was made.")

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
