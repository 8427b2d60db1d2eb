"""Corpora, and who has a role in each."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Annotated

import strawberry

from actors import corpora, scrubbing, tokens
from actors.savings import savings
from actors.spending import configure
from domain.access import DEFAULT_CORPUS, Role
from domain.errors import ErrorCode, Refusal
from domain.prompts import Price
from graphql_schema import lazy, spending, transitions
from graphql_schema.base import CorpusName, Long, column, optional, resolver, stream
from graphql_schema.context import Info
from graphql_schema.errors import UserError
from graphql_schema.nodes import Node
from graphql_schema.statistics import Tally, tallies
from storage import models
from storage.database import patiently

_BUDGET = strawberry.argument("Null removes the limit.")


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


@strawberry.input(description="What a language model charges. With neither amount, its price is removed.")
class ModelPriceInput:
    model: str = strawberry.field(description="As LEADLINE_VISION_MODEL or LEADLINE_GRAPH_MODEL names it.")
    input_usd: float | None = optional("For a million input tokens.")
    output_usd: float | None = optional("For a million output tokens.")

    def price(self) -> Price | None:
        if self.input_usd is not None and self.output_usd is not None:
            return Price(self.input_usd, self.output_usd)
        if self.input_usd is None and self.output_usd is None:
            return None
        raise Refusal(ErrorCode.INVALID, "A price needs both `inputUsd` and `outputUsd`.")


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
    async def savings(self) -> lazy.Savings:
        return spending.Savings(**asdict(await savings(self.row.id)))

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
            for purge, waiting_for in await scrubbing.unfinished(self.row)
        ]

    @resolver("What the caller may do in it.")
    def role(self, info: Info) -> Role | None:
        return info.context.principal.role_in(self.name)

    @resolver("The present end of its history. Read it before a list, then subscribe after it.")
    def cursor(self) -> str:
        return transitions.cursor_at(self.row.id, self.row.head_seq)

    @resolver("Subscribe after it to replay the whole history.")
    def start_cursor(self) -> str:
        return transitions.cursor_at(self.row.id, 0)


@strawberry.type
class Query:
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
        budget_usd: Annotated[float | None, _BUDGET] = strawberry.UNSET,
        budget_tokens: Annotated[Long | None, _BUDGET] = strawberry.UNSET,
        designated_to_outside_models: Annotated[
            bool | None, strawberry.argument("Allow designated documents to go to them, or withdraw that.")
        ] = None,
        prices: Annotated[
            list[ModelPriceInput] | None, strawberry.argument("Prices to set or remove. Others stay.")
        ] = None,
    ) -> CorpusPayload:
        given = {"budget_usd": budget_usd, "budget_tokens": budget_tokens}
        rules = {rule: value for rule, value in given.items() if value is not strawberry.UNSET}
        if outside_models is not None:
            rules["outside_models"] = outside_models
        if designated_to_outside_models is not None:
            rules["designated_to_outside_models"] = designated_to_outside_models

        async def command() -> models.Corpus:
            priced = {each.model: each.price() for each in prices or ()}
            return await configure(info.context.services, info.context.principal, corpus, priced, **rules)

        return await _payload(command())

    @resolver("Makes an empty corpus. Needs ADMIN.")
    async def create_corpus(self, info: Info, name: CorpusName) -> CorpusPayload:
        return await _payload(corpora.create(info.context.services, info.context.principal, name))

    @resolver("Gives a token a role in a corpus, in place of any that it has. Needs ADMIN.")
    async def grant_role(
        self,
        info: Info,
        corpus: CorpusName,
        to: Annotated[str, strawberry.argument("The token's name.")],
        role: Annotated[Role, strawberry.argument("VIEWER, REVIEWER or MANAGER.")],
    ) -> CorpusPayload:
        return await _payload(tokens.grant(info.context.services, info.context.principal, to, corpus, role))

    @resolver("Takes a token's role in a corpus away, with its file URLs and subscriptions. Needs ADMIN.")
    async def revoke_role(
        self, info: Info, corpus: CorpusName, of: Annotated[str, strawberry.argument("The token's name.")]
    ) -> CorpusPayload:
        return await _payload(tokens.grant(info.context.services, info.context.principal, of, corpus, None))


async def _payload(command: Awaitable[models.Corpus]) -> CorpusPayload:
    try:
        return CorpusPayload(corpus=Corpus.of(await command), errors=[])
    except Refusal as refusal:
        return CorpusPayload(corpus=None, errors=[UserError.of(refusal)])


@strawberry.type
class Subscription:
    @stream(
        "Sends the corpus at once, and then whenever anything in it may have changed. A client that then "
        "asks again for what it shows is never behind, and needs no cursor."
    )
    async def corpus(self, info: Info, name: CorpusName = DEFAULT_CORPUS) -> AsyncGenerator[Corpus, None]:
        sent = None
        async with aclosing(info.context.changes(name)) as changes:
            async for _ in changes:
                if (row := await patiently(partial(info.context.corpus, name))) and row.revision != sent:
                    sent = row.revision
                    yield Corpus.of(row)
